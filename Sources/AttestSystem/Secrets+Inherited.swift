import AttestCoding
import AttestPlatform

extension Secrets {
    /// The secrets in this process's environment, which every command that it starts can print.
    package static let inherited = Secrets(
        ProcessInfo.processInfo.environment.flatMap { name, value in
            let isPath = value.hasPrefix("/") && Files.exists(value)
            let isSwitch = ["true", "false"].contains(value.lowercased())
            return FieldName(name.utf8).isTelling && !isPath && !isSwitch ? [value.bytes] : inferred(from: value.bytes)
        })
}
