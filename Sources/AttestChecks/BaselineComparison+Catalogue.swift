import AttestCoding
import AttestRunner
import AttestScenario
import AttestSystem

extension BaselineComparison {
    private static let allIDs =
        (Catalogue.checks + PinningCase.all.map(\.check) + [.survival] + VectorMaker.plain.map(\.check)).map(\.id)

    /// For a command that has these checks, whether or not they were selected.
    package init(_ command: Baseline.Command, among checks: [Check]) {
        self.init(command: command, checks: checks, isOtherCommands: Self.namesAnyCheck)
    }

    /// Whether a baseline's pattern names a check of any command. `replay` names a scenario by its file.
    package static func namesAnyCheck(_ pattern: Glob) -> Bool {
        allIDs.contains(where: Glob(Check.id(ofVector: pattern.text)).matches)
            || (pattern.text.hasSuffix(".json") && (try? Files.document(pattern.text))?["steps"] != nil)
    }
}
