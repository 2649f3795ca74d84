import AttestCoding
import AttestMint
import AttestPlatform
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
    package func keys(for target: Target) -> Keys {
        guard target.launcher != nil else { return keys ?? Keys() }
        return Keys(authority: TestAuthority(seed: .random(), isTwin: target.replacesRoot))
    }

    package func requiredKeys() throws -> Keys {
        guard let keys else { throw InputError("there is no test CA in \(folder)/: run `attestcheck init` first") }
        return keys
    }

    /// A root's certificate may take the place only of a test certificate that has its file to itself.
    package static func rootFile(at path: String) -> OutputFile {
        OutputFile(path, kind: "test root") { content in
            content.text.components(separatedBy: "-----BEGIN").count == 2
                && PEM.decode(content.text).first?.find("attestcheck".bytes) != nil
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
