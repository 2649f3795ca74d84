import AttestChecks
import AttestCoding

extension Command {
    static let explain = Command(
        name: "explain", usage: "ID", summary: "Explain a check, a rule, a finding, a fault or a deviation",
        example: "attestcheck explain room/connect/secret-in-query", operands: 1...1
    ) { arguments in
        Console.print(try Manual.explanation(of: arguments.operands[0]).inertLines)
        return 0
    }
}
