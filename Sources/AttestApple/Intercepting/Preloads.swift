import AttestCoding
import AttestMint
import AttestSystem

/// The code that `--intercept` has a server's processes run first, through their environment alone.
package struct Preloads: Sendable {
    private static let runtimes = ["Node", "Deno", "Bun", "Python"]

    /// What the server's environment gains.
    package let variables: [String: String]
    /// The preloads add a line here for each thing that they do.
    private let log: String
    private let script: String

    /// `environment` is what the server would have without this.
    package init(
        in folder: TemporaryFolder, leadingTo sink: SinkProxy, authority: TestAuthority, environment: [String: String]
    ) throws {
        log = try folder.file("intercept/log", "")
        let roots: [JSON] = authority.standIns.map { apple, twin in
            [
                "name": .string(apple.title), "point": .string(apple.point.base64),
                "twinKey": .string(twin.key.subjectPublicKeyInfo.base64), "twin": .string(twin.certificate.base64),
            ]
        }
        let settings: JSON = [
            "host": .string(sink.host), "port": JSON(sink.port), "caPEM": .string(sink.caPEM), "roots": .array(roots),
            "appleHosts": .array(StandIn.appleHosts.keys.map(JSON.string)),
            "exemptDomains": .array(sink.exemptDomains.map(JSON.string)),
            "nameOfAnyAddress": .string(Reception.nameOfAnyAddress), "log": .string(log),
        ]
        // The settings are part of the code, since a server may have no permission to read a file.
        func write(_ name: String, _ source: Bytes) throws -> String {
            let literal = JSON.string(settings.compact.base64).compact.text
            return try folder.file("intercept/" + name, source.text.substituting("\"SETTINGS\"", with: literal))
        }
        script = try write("preload.cjs", PackageResources.preload_cjs)
        Files.forgetReads(of: script)
        let python = try write("sitecustomize.py", PackageResources.sitecustomize_py)
        func adding(_ value: String, to name: String, by separator: String) -> (String, String) {
            (name, value + (environment[name].map { separator + $0 } ?? ""))
        }
        // Deno reads NODE_OPTIONS too, and knows `--require` only with a space after it.
        variables = Dictionary(uniqueKeysWithValues: [
            adding("--require " + JSON.string(script).compact.text, to: "NODE_OPTIONS", by: " "),
            adding("--preload=" + script.substituting(" ", with: "\\ "), to: "BUN_OPTIONS", by: " "),
            adding(Files.folder(of: python), to: "PYTHONPATH", by: ":"),
        ])
    }

    private func runtimes(that deed: String) -> [String] {
        let lines = ((try? Files.read(log)) ?? []).text.split(separator: "\n")
        return Self.runtimes.filter { lines.contains("\($0) \(deed)") }
    }

    package var hasReplacedRoot: Bool { !runtimes(that: AppleRoot.attestation.title).isEmpty }

    /// Whether it was loaded only by processes that could not write to the log.
    private var ranSilently: Bool { runtimes(that: "loaded").isEmpty && Files.wasRead(script) }

    /// Why a server may have escaped.
    package var coverage: String {
        let loaded = runtimes(that: "loaded")
        guard loaded.isEmpty else { return "The preload ran in \(loaded.joined(separator: " and "))." }
        if ranSilently {
            return "The preload ran in a process that may write no file, so it could not say what it did."
        }
        return
            "The preload did not run in any Node, Deno, Bun or Python process. A start command that sets NODE_OPTIONS, "
            + "BUN_OPTIONS or PYTHONPATH must add to it, as in PYTHONPATH=\"$PYTHONPATH:src\"."
    }

    /// Says so if a server that did not start names a preload in this output.
    package func blame(for output: String) -> String? {
        guard [script, Files.folder(of: script) + "/sitecustomize.py"].contains(where: output.contains) else {
            return nil
        }
        return
            "The preload of --intercept seems to have ended it. Let it read the temporary folder, or use --copy FOLDER."
    }

    /// What a report says was replaced.
    package func summary(of traffic: StandIn.Traffic) -> String {
        let roots = [AppleRoot.attestation, .receipts].compactMap { root in
            let replacing = runtimes(that: root.title).joined(separator: " and ")
            return replacing.isEmpty ? nil : "Apple's \(root.title) by the test root, in \(replacing)"
        }
        let apples = traffic.hosts.filter { StandIn.appleHosts[$0] != nil }.sorted()
        let hosts = apples.isEmpty ? [] : ["\(apples.listed(atMost: 5)) by the sink"]
        let replaced = (roots + hosts).joined(separator: "; ")
        guard replaced.isEmpty else { return "--intercept replaced \(replaced).\(ranSilently ? " " + coverage : "")" }
        return ranSilently ? coverage : "--intercept replaced nothing of Apple's. \(coverage)"
    }
}
