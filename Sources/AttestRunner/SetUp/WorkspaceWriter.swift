import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// The work of `init`: makes what a workspace lacks, and rewrites what follows from the rest.
package struct WorkspaceWriter {
    private static let roots: [(name: String, pem: @Sendable (TestAuthority) -> String)] = [
        ("root.pem", { $0.rootPEM }), ("receipt-root.pem", { $0.receiptRootPEM }),
        ("tls-ca.pem", { TLSAuthority($0).root.pem }),
    ]

    private let folder: String

    package init(folder: String) { self.folder = folder }

    /// Returns each file's name and whether it was kept. Keys, a config and a profile that was edited always are.
    /// Nothing is written if any file is in the way.
    package func write(startingFrom start: Config, draft: String? = nil) throws -> [(name: String, wasKept: Bool)] {
        try Files.locking(folder) {
            try checkWhatIsThere()
            let draftName = try draft.map(place)
            let keys = ["keys.json"] + Self.roots.map(\.name) + SettingsFile.allCases.map(\.rawValue)
            var files = [(".gitignore", try !GitIgnore(in: folder).add(keys.map { "/" + $0 }))]
            if let draft, let draftName {
                try OutputFile(path(draftName), kind: "draft") { Self.gives(way: $0, to: draft) }.write(draft.bytes)
                files.append((draftName, false))
            }
            files.append(try create("keys.json", isSecret: true) { Keys().json.pretty.text })
            if draftName != "profile.json5" { files.append(try create("profile.json5") { Starter.profile }) }
            files.append(
                try create("config.json5") {
                    Starter.config(start, sinkPorts: try start.sinkPorts ?? [SparePort().number, SparePort().number])
                })
            return try files + writeSettings(of: Workspace(configFile: folder)).map { ($0, false) }
        }
    }

    private func path(_ name: String) -> String { "\(folder)/\(name)" }

    private func checkWhatIsThere() throws {
        if Files.exists(path("keys.json")) { _ = try Keys(Files.document(path("keys.json"))) }
        if Files.exists(path("config.json5")) { try Config.requireKnownKeys(in: Files.document(path("config.json5"))) }
        for root in Self.roots { try Workspace.rootFile(at: path(root.name)).check() }
        for settings in SettingsFile.allCases { try settings.file(in: folder).check() }
    }

    /// A draft takes the place only of a profile that nobody has edited.
    private static func gives(way content: Bytes, to draft: String) -> Bool {
        [draft, Starter.profile].contains(content.text)
    }

    private func place(for draft: String) throws -> String {
        let free = try ["profile.json5", "draft.json5"].first {
            try !Files.exists(path($0)) || Self.gives(way: Files.read(path($0)), to: draft)
        }
        guard let free else {
            throw InputError(
                "\(folder) has a profile and another draft, and neither is overwritten: remove draft.json5")
        }
        return free
    }

    private func create(_ name: String, isSecret: Bool = false, _ content: () throws -> String) throws -> (String, Bool)
    {
        guard !Files.exists(path(name)) else { return (name, true) }
        try OutputFile(path(name), kind: "new file", isSecret: isSecret) { _ in false }.write(content().bytes)
        return (name, false)
    }

    /// Returns the files' names.
    private func writeSettings(of workspace: Workspace) throws -> [String] {
        let authority = try workspace.requiredKeys().authority
        for root in Self.roots { try Workspace.rootFile(at: path(root.name)).write(root.pem(authority).bytes) }
        for settings in SettingsFile.allCases {
            try settings.file(in: folder).write(settings.text(of: workspace.serverSettings()).bytes)
        }
        return Self.roots.map(\.name) + SettingsFile.allCases.map(\.rawValue)
    }
}
