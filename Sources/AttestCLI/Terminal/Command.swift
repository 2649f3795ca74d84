import AttestCoding

struct Option: Sendable {
    let name: String
    /// The placeholder for its value; nil for a flag.
    let value: String?
    let help: String
    let isRepeatable: Bool

    /// `form` is `--name`, or `--name VALUE`.
    init(_ form: String, _ help: String, isRepeatable: Bool = false) {
        (name, value) = form.cut(at: " ")
        self.help = isRepeatable ? help + "; repeatable" : help
        self.isRepeatable = isRepeatable
    }
}

/// Options that have an effect only beside another option, or only without it.
struct Dependency: Sendable {
    let options: [String]
    let other: String
    let isNeeded: Bool

    static func only(_ options: String..., with other: String) -> Dependency {
        Dependency(options: options, other: other, isNeeded: true)
    }

    static func never(_ options: [String], with other: String) -> Dependency {
        Dependency(options: options, other: other, isNeeded: false)
    }
}

struct Command: Sendable {
    let name: String
    let usage: String
    let summary: String
    let example: String
    var options: [Option] = []
    var dependencies: [Dependency] = []
    /// How many words it takes beside its options.
    var operands = 0...0
    /// Whether a command line of its own may follow `--`.
    var takesCommand = false
    let body: @Sendable (Arguments) throws -> Int32

    var help: String {
        let forms = options.map { [$0.name, $0.value].compactMap { $0 }.joined(separator: " ") }
        let list = zip(forms, options).map { "  " + $0.padded(to: (forms.map(\.count).max() ?? 0) + 2) + $1.help }
        let parts = [
            "Usage: attestcheck \(name) \(usage)".trimmed, summary + ".", list.joined(separator: "\n"),
            "Example:\n  " + example,
        ]
        return parts.filter { !$0.isEmpty }.joined(separator: "\n\n")
    }
}

/// A command's words, checked against its options.
struct Arguments: Sendable {
    let command: Command
    private(set) var operands: [String] = []
    /// What follows `--`.
    private(set) var trailing: [String] = []
    private(set) var options: [(name: String, value: String?)] = []

    init(_ words: [String], for command: Command) throws {
        self.command = command
        var rest = words[...]
        while let word = rest.popFirst() {
            if word == "--" {
                if command.takesCommand { trailing = Array(rest) } else { operands += rest }
                break
            }
            guard word.hasPrefix("-"), word != "-" else {
                operands.append(word)
                continue
            }
            let (name, attached) = word.cut(at: "=")
            guard let option = command.options.first(where: { $0.name == name }) else {
                throw InputError(
                    "\(InputError.unknown("option", name, among: command.options.map(\.name) + ["--help"]))\nSee `attestcheck help \(command.name)`."
                )
            }
            guard option.value != nil || attached == nil else { throw InputError("\(name) takes no value") }
            let isNextAnOption = command.options.contains { $0.name == rest.first }
            let value = option.value == nil ? nil : attached ?? (isNextAnOption ? nil : rest.popFirst())
            if let placeholder = option.value, value == nil {
                throw InputError("\(name) needs a value: \(name) \(placeholder)")
            }
            options.append((name, value))
        }
        guard command.operands.contains(operands.count) else {
            let problem =
                operands.count < command.operands.lowerBound
                ? "something is missing" : "'\(operands[command.operands.upperBound])' was not expected"
            throw usageError(problem)
        }
    }

    func usageError(_ problem: String) -> InputError {
        InputError("\(problem)\nUsage: attestcheck \(command.name) \(command.usage)\nExample: \(command.example)")
    }

    func has(_ name: String) -> Bool { options.contains { $0.name == name } }

    func all(_ name: String) -> [String] { options.filter { $0.name == name }.compactMap(\.value) }

    /// All values, each split at its commas.
    func list(_ name: String) -> [String] {
        all(name).flatMap { $0.split(separator: ",") }.map(\.trimmed).filter { !$0.isEmpty }
    }

    subscript(name: String) -> String? { all(name).last }

    /// What was given, and has no effect.
    var remarks: [String] {
        let shadowed = command.options.filter { !$0.isRepeatable && Set(all($0.name)).count > 1 }.map {
            "\($0.name) was given more than once, and only the last counts."
        }
        let empty = command.options.filter { $0.isRepeatable && has($0.name) && list($0.name).isEmpty }.map {
            "\($0.name) is empty, so it was ignored."
        }
        let idle = command.dependencies.flatMap { dependency in
            dependency.options.filter { has($0) && has(dependency.other) != dependency.isNeeded }.map {
                "\($0) has no effect \(dependency.isNeeded ? "without" : "with") \(dependency.other)."
            }
        }
        return shadowed + empty + idle
    }

    func int(_ name: String, in range: ClosedRange<Int>) throws -> Int? {
        try self[name].map { text in
            guard let value = Int(text), range.contains(value) else {
                throw InputError(
                    "\(name) needs a whole number from \(range.lowerBound) to \(range.upperBound), not '\(text)'")
            }
            return value
        }
    }

    func positive(_ name: String) throws -> Double? {
        try self[name].map { text in
            guard let value = Double(text), value > 0, value <= 1e7 else {
                throw InputError("\(name) needs a number above 0, not '\(text)'")
            }
            return value
        }
    }

    /// `--seed`, or a new one. Below 2^53, so that any JSON reader keeps it whole.
    func seed() throws -> UInt64 {
        try int("--seed", in: 0...(1 << 53 - 1)).map(UInt64.init) ?? .random(in: 1..<1_000_000)
    }

    func time(_ name: String) throws -> Int? {
        try self[name].map { text in
            guard let seconds = CivilTime.seconds(iso8601: text) ?? UInt32(text).map(Int.init) else {
                throw InputError("\(name) needs a time such as 2026-01-01T00:00:00Z, or Unix seconds, not '\(text)'")
            }
            return seconds
        }
    }
}
