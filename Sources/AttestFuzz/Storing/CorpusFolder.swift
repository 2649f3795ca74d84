import AttestCoding
import AttestScenario
import AttestSystem

/// A folder of scenario files. It may hold other files too, which are never changed.
struct CorpusFolder: Sendable {
    let path: String

    /// Reports each file that is left out. A damaged scenario is also renamed, so that it is reported once.
    func load(report: (String) -> Void) throws -> [[Step]] {
        try Files.makeFolder(path)
        var scenarios: [[Step]] = []
        var others: [String] = []
        for file in Files.list(path, suffix: ".json") {
            do {
                scenarios.append(try ScenarioFile(Files.document(file)).steps)
            } catch {
                let content = (try? Files.read(file).withoutByteOrderMark) ?? []
                let json = try? JSON(parsing: content, json5: true)
                if json?["version"]?.int ?? 0 > ScenarioFile.version, json?["steps"] != nil {
                    report("\(error). It was left out.")
                } else if Self.wasScenario(file, content, isJSON: json != nil) {
                    let aside = Files.moveAside(file, suffix: ".damaged")
                    report("\(error). " + (aside.map { "It was moved to \($0)." } ?? "It was left out."))
                } else {
                    others.append(file)
                }
            }
        }
        if !others.isEmpty { report("These files are no scenarios, and were left as they are: \(others.listed()).") }
        return scenarios
    }

    /// Whether a file that cannot be read has the marks of one that the fuzzer wrote: its steps, or else its name.
    private static func wasScenario(_ file: String, _ content: Bytes, isJSON: Bool) -> Bool {
        let dense = content.filter { !$0.isSpace }.text
        if dense.contains(#""steps":[{"do":"#) { return true }
        let name = (file.split(separator: "/").last ?? "").cut(at: ".").head
        let isDigest = name.utf8.count == ScenarioFile.digestLength && name.utf8.allSatisfy { $0.hexValue != nil }
        return !isJSON && (isDigest || dense.hasSuffix(#""steps":["#))
    }

    /// Where `add` writes these steps.
    func file(for steps: [Step]) -> String { "\(path)/\(ScenarioFile(steps).digest).json" }

    func add(_ steps: [Step]) throws {
        // One step to a line keeps a corpus small, and its differences readable.
        let lines = steps.map { "  " + $0.json.compact.text }.joined(separator: ",\n")
        let text = "{\"version\": \(ScenarioFile.version), \"steps\": [\n\(lines)\n]}\n"
        try ScenarioFile.file(at: file(for: steps)).write(text.bytes)
    }
}
