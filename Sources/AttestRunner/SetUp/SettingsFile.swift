import AttestCoding
import AttestSystem

/// The files in which `init` gives a server its settings. No one way of quoting suits all their readers.
enum SettingsFile: String, CaseIterable {
    /// For `node --env-file`, wrangler and dotenv libraries.
    case dotenv = "server.env"
    /// For a shell's `.` command.
    case shell = "server.sh"
    /// For compose's `env_file`.
    case compose = "compose.env"

    private static let heading =
        "# For a test server only. `attestcheck init` writes this file again from config.json5."

    func file(in folder: String) -> OutputFile {
        OutputFile("\(folder)/\(rawValue)", kind: "settings file", isSecret: true) {
            $0.starts(with: Self.heading.utf8)
        }
    }

    func text(of settings: [String: String]) -> String {
        let lines = settings.sorted { $0.key < $1.key }.map { name, value in
            switch self {
            case .dotenv: "\(name)=\(Self.dotenvQuoted(value))"
            case .shell: "export \(name)=\(value.shellQuoted)"
            case .compose: "\(name)=\(Self.composeQuoted(value))"
            }
        }
        return ([Self.heading] + lines).map { $0 + "\n" }.joined()
    }

    /// These readers cannot escape a quote, so a value gets quotes of a kind that it does not hold.
    private static func dotenvQuoted(_ value: String) -> String {
        if value.contains("\n") { return "\"\(value.substituting("\n", with: "\\n"))\"" }
        guard value.contains("'") else { return value.shellQuoted }
        return value.contains("\"") || value.contains("\\") ? "`\(value)`" : "\"\(value)\""
    }

    private static func composeQuoted(_ value: String) -> String {
        let escapes: [Character: String] = ["\\": "\\\\", "\"": "\\\"", "$": "$$", "\n": "\\n"]
        return "\"" + value.map { escapes[$0] ?? String($0) }.joined() + "\""
    }
}
