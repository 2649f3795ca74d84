import AttestCoding
import AttestPlatform
import AttestSystem

@main
enum AttestCheck {
    static let version = "0.1.0"

    static let commands: [Command] = [
        .demo, .learn, .initialise, .run, .fuzz, .replay, .harness, .pinning, .vectors, .mint, .verify, .inspect,
        .serve,
        .sink, .simulator, .selfTest, .list, .explain,
    ]

    static func main() {
        Interrupt.ignoreBrokenPipes
        Console.fillClosedStreams()
        do {
            let code = try dispatch(Array(CommandLine.arguments.dropFirst()))
            guard let failure = Console.outputFailure, code == 0 else { exit(code) }
            throw InputError("cannot write to standard output: \(failure)")
        } catch {
            Console.warn("\(error)")
            exit(2)
        }
    }

    private static func dispatch(_ words: [String]) throws -> Int32 {
        guard let name = words.first, !["help", "--help", "-h"].contains(name) else {
            let text = try words.dropFirst().first.map { try find(named: $0).help } ?? overview
            Console.print(text)
            return words.isEmpty ? 2 : 0
        }
        if ["--version", "-V", "version"].contains(name) {
            Console.print("attestcheck \(version)")
            return 0
        }
        let command = try find(named: name)
        if words.prefix(while: { $0 != "--" }).contains(where: ["--help", "-h"].contains) {
            Console.print(command.help)
            return 0
        }
        let arguments = try Arguments(Array(words.dropFirst()), for: command)
        arguments.remarks.forEach(Console.warn)
        return try command.body(arguments)
    }

    private static func find(named name: String) throws -> Command {
        guard let command = commands.first(where: { $0.name == name }) else {
            throw InputError.unknown(
                name.hasPrefix("-") ? "option" : "command", name, among: commands.map(\.name) + ["--help", "--version"])
        }
        return command
    }

    private static var overview: String {
        let list = commands.map { "  " + $0.name.padded(to: 11) + $0.summary }.joined(separator: "\n")
        return """
            attestcheck tests App Attest servers with fake devices, valid and deliberately broken.

            Usage: attestcheck COMMAND [OPTIONS]

            \(list)

            Example:
              attestcheck run --start 'node server.js' --leaked-bearer none

            `attestcheck help COMMAND` gives a command's options.
            Exit codes: 0 clean, 1 something failed, 2 bad usage or configuration, 3 no verdict.
            """
    }
}
