import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// The folder that `init` makes: a config, a profile, private keys, and the server's settings.
package struct Workspace: Sendable {
    package static let defaultFolder = ".attestcheck"

    package let folder: String
    package var config = Config()
    /// Nil until `init` has run.
    package private(set) var keys: Keys?

    /// With no file named, the default folder is used if it is there. A config's keys are beside it, or else in the default folder.
    package init(configFile given: String?) throws {
        let file = given.map { Files.isFolder($0) ? $0 + "/config.json5" : $0 } ?? Self.defaultFolder + "/config.json5"
        if given != nil || Files.exists(file) { config = try Config(Files.document(file)) }
        folder =
            [Files.folder(of: file), Self.defaultFolder].first { Files.exists($0 + "/keys.json") }
            ?? Files.folder(of: file)
        guard Files.exists(folder + "/keys.json") else { return }
        keys = try Keys(Files.document(folder + "/keys.json"))
        keys?.rootFile = Files.absolute(folder + "/root.pem")
    }

    /// A started server gets fresh keys. One that runs by itself has the stored ones, if it has any of ours.
    package func keys(for target: Target) -> Keys { (target.launcher == nil ? keys : nil) ?? Keys() }

    package func requiredKeys() throws -> Keys {
        guard let keys else { throw InputError("there is no test CA in \(folder)/: run `attestcheck init` first") }
        return keys
    }

    /// Makes what is missing, and rewrites what follows from the rest. Keys, config and profile are never overwritten.
    /// Returns each file's name and whether it was kept.
    package static func create(in folder: String, startingFrom start: Config) throws -> [(name: String, wasKept: Bool)]
    {
        try Files.locking(folder) {
            var files: [(name: String, wasKept: Bool)] = []
            func write(_ name: String, secret: Bool = false, keep: Bool = false, _ content: () throws -> String) throws
            {
                let isKept = keep && Files.exists("\(folder)/\(name)")
                if !isKept { try Files.write(content().bytes, to: "\(folder)/\(name)", secret: secret) }
                files.append((name, isKept))
            }
            try write(".gitignore", keep: true) { "*\n!.gitignore\n!config.json5\n!profile.json5\n" }
            try write("keys.json", secret: true, keep: true) { Keys().json.pretty.text }
            try write("profile.json5", keep: true) { Starter.profile }
            try write("config.json5", keep: true) {
                Starter.config(start, sinkPorts: try start.sinkPorts ?? [SparePort().number, SparePort().number])
            }
            let workspace = try Workspace(configFile: folder)
            let keys = try workspace.requiredKeys()
            try write("root.pem") { keys.authority.rootPEM }
            try write("receipt-root.pem") { keys.authority.receiptRootPEM }
            try write("tls-ca.pem") { TLSAuthority(keys.authority).root.pem }
            for file in SettingsFile.allCases {
                try write(file.rawValue, secret: true) { file.text(of: try workspace.serverSettings()) }
            }
            return files
        }
    }

    /// Saves a drafted profile, and returns its file's name. It takes the place only of a profile that nobody edited.
    package static func save(draft: String, in folder: String) throws -> String {
        try Files.locking(folder) {
            for name in ["profile.json5", "draft.json5"] {
                let path = "\(folder)/\(name)"
                let content = try Files.exists(path) ? Files.read(path).text : draft
                guard content == draft || content == Starter.profile else { continue }
                try Files.write(draft.bytes, to: path)
                return name
            }
            throw InputError(
                "\(folder) has a profile and another draft, and neither is overwritten: remove draft.json5")
        }
    }

    /// The protocol's settings, for a server that runs by itself.
    package func serverSettings() throws -> [String: String] {
        let paths = [
            "APP_ATTEST_ROOT_CERT_FILE": "root.pem", "APP_ATTEST_RECEIPT_ROOT_CERT_FILE": "receipt-root.pem",
            "APNS_CA_FILE": "tls-ca.pem",
        ].mapValues { Files.absolute("\(folder)/\($0)") }
        return try requiredKeys().settings(config, sinkPorts: config.sinkPorts).merging(paths) { $1 }.merging([
            "PORT": "8787"
        ]) { $1 }
    }
}
