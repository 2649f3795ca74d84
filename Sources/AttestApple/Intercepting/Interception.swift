import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// Makes a started server's process group use the stand-in and the test root, through its environment alone.
package struct Interception: Sendable {
    /// One of Apple's roots, as the preloads know it.
    private struct Root {
        let name: String
        let sha256: String
        let size: Int
        let base64Start: String
        let testRoot: @Sendable (TestAuthority) -> Credential
    }

    private static let roots = [
        Root(
            name: "App Attest root", sha256: "1cb9823ba28ba6ad2d33a006941de2ae4f513ef1d4e831b9f7e0fa7b6242c932",
            size: 549, base64Start: "MIICITCCAaeg"
        ) { $0.root },
        // Apple Root CA - G3.
        Root(
            name: "receipt root", sha256: "63343abfb89a6a03ebb57e9b3f5fa7be7c4f5c756f3017b3a8c488c3653e9179",
            size: 583, base64Start: "MIICQzCCAcmg"
        ) { $0.receiptChain[2] },
    ]
    private static let runtimes = ["Node", "Python"]

    /// What the server's environment gains.
    package private(set) var variables: [String: String] = [:]
    /// The preloads add a line here for each thing that they do.
    private let log: String
    private let upstreams: Upstreams

    /// - Parameters:
    ///   - host: Where the stand-in's `port` is.
    ///   - environment: What the server would have without this. What is in it keeps working, but for an HTTPS proxy.
    package init(
        in folder: TemporaryFolder, host: String, port: Int, upstreams: Upstreams, authority: TestAuthority,
        environment: [String: String]
    ) throws {
        let own = environment.filter { !$0.value.isEmpty }
        let sinkCA = TLSAuthority(authority).root.pem
        let exempt = Self.entries(of: own["NO_PROXY"], own["no_proxy"], "localhost,127.0.0.1,\(host)")
        self.upstreams = upstreams
        log = try folder.file("intercept/log", "")

        let roots: [JSON] = Self.roots.map { root in
            [
                "name": .string(root.name), "sha256": .string(root.sha256), "size": JSON(root.size),
                "base64Start": .string(root.base64Start),
                "testRoot": .string(root.testRoot(authority).certificate.base64),
            ]
        }
        let settings: JSON = [
            "host": .string(host), "port": JSON(port), "caPEM": .string(sinkCA), "roots": .array(roots),
            "appleHosts": .array(StandIn.appleHosts.keys.map(JSON.string)),
            "exemptDomains": .array(exempt.map { .string(Self.domain(of: $0)) }),
            "nameOfAnyAddress": .string(Reception.nameOfAnyAddress), "log": .string(log),
        ]
        _ = try folder.file("intercept/settings.json", settings.compact.text)
        let node = try folder.file("intercept/preload.cjs", PackageResources.preload_cjs.text)
        let python = try folder.file("intercept/sitecustomize.py", PackageResources.sitecustomize_py.text)
        func joined(_ parts: String?..., by separator: String) -> String {
            parts.compactMap { $0 }.joined(separator: separator)
        }
        variables["NODE_OPTIONS"] = joined("--require " + JSON.string(node).compact.text, own["NODE_OPTIONS"], by: " ")
        variables["PYTHONPATH"] = joined(Files.folder(of: python), own["PYTHONPATH"], by: ":")

        // Through the user's own proxy a request would leave the machine. Clients know `*` only where it stands alone.
        for name in ["HTTPS_PROXY", "https_proxy"] { variables[name] = "http://\(ServerURL.bracketed(host)):\(port)" }
        for name in ["NO_PROXY", "no_proxy"] {
            variables[name] = exempt.contains("*") ? "*" : exempt.joined(separator: ",")
        }

        // curl prefers its own variable, where the user has set that.
        for name in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] + ["CURL_CA_BUNDLE"].filter(own.keys.contains) {
            let trusted = own[name].flatMap { try? Files.read($0) } ?? []
            variables[name] = try folder.file("intercept/\(name).pem", trusted.text + "\n" + sinkCA)
        }
    }

    private static func entries(of lists: String?...) -> [String] {
        let all = lists.compactMap { $0 }.flatMap { $0.split { $0 == "," || $0.isWhitespace } }.map(String.init)
        return all.indices.filter { !all[..<$0].contains(all[$0]) }.map { all[$0] }
    }

    /// What an entry of NO_PROXY exempts, with its subdomains. For `*` it is empty, which stands for every host.
    private static func domain(of entry: String) -> String {
        Upstreams.plainName(String((ServerURL.split(entry)?.host ?? entry).drop { "*.".contains($0) }))
    }

    private func runtimes(that deed: String) -> [String] {
        let lines = ((try? Files.read(log)) ?? []).text.split(separator: "\n")
        return Self.runtimes.filter { lines.contains("\($0) \(deed)") }
    }

    package var hasReplacedRoot: Bool { !runtimes(that: Self.roots[0].name).isEmpty }

    /// Why a server may have escaped.
    package var coverage: String {
        let loaded = runtimes(that: "loaded")
        guard loaded.isEmpty else { return "The preload ran in \(loaded.joined(separator: " and "))." }
        return "No Node or Python process ran the preload: a start command that sets NODE_OPTIONS or PYTHONPATH must "
            + "add to it, as in PYTHONPATH=\"$PYTHONPATH:src\". Another runtime must honour HTTPS_PROXY and "
            + "SSL_CERT_FILE. docs/apple.md has patches."
    }

    /// What a report says was replaced.
    package func summary(of traffic: StandIn.Traffic) -> [String] {
        let roots = Self.roots.compactMap { root in
            let replacing = runtimes(that: root.name).joined(separator: " and ")
            return replacing.isEmpty ? nil : "Apple's \(root.name) by the test root, in \(replacing)"
        }
        let apples = traffic.hosts.filter { StandIn.appleHosts[$0] != nil }.sorted()
        let hosts = apples.isEmpty ? [] : ["\(apples.listed(atMost: 5)) by the sink"]
        let replaced = (roots + hosts).joined(separator: "; ")
        let first = replaced.isEmpty ? "nothing of Apple's. \(coverage)" : "\(replaced)."
        return ["--intercept replaced " + first] + upstreams.remarks(on: traffic.hosts)
    }
}
