import AttestChecks
import AttestCoding
import AttestFuzz
import AttestRunner
import AttestScenario
import AttestSystem

extension Command {
    static let replay = Command(
        name: "replay", usage: "FILE... URL | --start COMMAND [OPTIONS]",
        summary: "Play reproducers, corpus entries or vectors' recipes against a server",
        example: "attestcheck replay fuzz-out --start 'node server.js'",
        options: Option.target + Option.selection + Option.reporting + [
            .require, Option("--slow", "also play the files that wait or restart"),
        ], dependencies: [.only("--wait", with: "--start")], operands: 1...Int.max
    ) { arguments in
        let url = arguments.operands.last { $0.contains("://") }
        let reporting = try Reporting(arguments)
        var (recipes, scenarios) = ([Check](), [String: ScenarioFile]())
        for path in arguments.operands.filter({ $0 != url }).flatMap({
            Files.isFolder($0) ? Files.list($0, suffix: ".json") : [$0]
        }) {
            let document = try Files.document(path)
            if document["vectors"] != nil {
                recipes += try Vector.recipes(in: document).filter { recipe in !recipes.contains { $0.id == recipe.id }
                }
            } else if document["certificates"] == nil, document["$schema"] == nil {
                scenarios[path] = try ScenarioFile(document)
            }
        }
        // A scenario that states its own expectations is a check.
        let files = scenarios.sorted { $0.key < $1.key }.map {
            Check(id: $0, rule: $1.rule ?? .g1, sentence: "Each step goes as the file expects.", steps: $1.steps)
        }
        let all = recipes + files
        guard !all.isEmpty else { throw arguments.usageError("there is no scenario or recipe in those files") }
        let selected = try arguments.selection.split(all).selected
        let (declared, modelled) = (selected.filter(\.hasExpectations), selected.filter { !$0.hasExpectations })
        let (options, deployment) = (try arguments.runOptions(), try arguments.deployment(url: url))
        Interrupt.watch()
        var report = Runner(deployment, options: options).run(declared, then: modelled) { testbed, notebook in
            let bench = Bench(testbed, notebook: notebook)
            defer { bench.notes.forEach(notebook.add) }
            return modelled.compactMap { check in scenarios[check.id].map { bench.replay($0, id: check.id) } }
        }
        // A few files cannot show that a finding holds.
        let unplayed = Catalogue.checks.map { CheckResult($0, .skip, reason: "only `run` plays the whole catalogue") }
        report.deselected = arguments.has("--require") ? unplayed : nil
        return reporting.finish(report, of: .replay, among: all, on: deployment)
    }
}
