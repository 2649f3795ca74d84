import AttestChecks
import AttestCoding
import AttestCrypto
import AttestNet
import AttestProfile
import AttestRunner
import AttestSystem
import Foundation
import Testing

/// What is played on each example profile is stored in Tests/Plans, so that no change to it goes unseen.
/// `make generated` writes those files anew.
@Suite struct GoldenPlans {
    private static let examples =
        Files.list(projectRoot + "/Tests/Interop/profiles", suffix: ".json5") + [
            projectRoot + "/docs/examples/notes_profile.json5"
        ]
    private static let names = ["protocol", "sessions"] + examples.map(name)

    private static func name(ofFile path: String) -> String {
        URL(fileURLWithPath: path).deletingPathExtension().lastPathComponent
    }

    private func profile(named name: String) throws -> Profile {
        guard let path = Self.examples.first(where: { Self.name(ofFile: $0) == name }) else {
            return (name == "sessions" ? ReferenceSetting.sessions : .usual).profile
        }
        // The values of its variables make no difference to a plan.
        let text = try Files.read(path).text.replacing(#/env\('\w+'\)/#, with: "'k-7be05a1c94d2f6'")
        return try Profile(Document(parsing: text.bytes, file: path))
    }

    /// A skip that has no bearing on a finding is left out.
    private func line(for plan: Plan) -> String? {
        let site = plan.check.id + (plan.check.route.map { " on " + $0 } ?? "")
        if let skip = plan.skip { return skip.bearing == .none ? nil : "\(site): \(skip.bearing)" }
        let digest = sha256(JSON.array(plan.check.steps.map(\.json)).compact).hex.prefix(6)
        return "\(site): \(plan.check.steps.count) steps, \(digest)"
    }

    @Test(arguments: names) func areAsStored(name: String) throws {
        var config = Config.reference
        config.profile = try profile(named: name)
        let url = ServerURL(loopbackPort: 1)
        let planner = CheckPlanner(Facts(config, reach: Facts.Reach(url: url, roomURL: url)), isSlowRun: true)
        let lines = Catalogue.checks.filter { !$0.isForProduction }.flatMap(planner.plans).compactMap(line)
        let path = "\(projectRoot)/Tests/Plans/\(name).txt"
        if variables["ATTESTCHECK_WRITE_PLANS"] != nil {
            try (lines.joined(separator: "\n") + "\n").write(toFile: path, atomically: true, encoding: .utf8)
        }
        let stored = try Files.read(path).text.split(separator: "\n").map(String.init)
        #expect(Set(lines).symmetricDifference(stored).sorted().prefix(20) == [], "run `make generated`")
    }
}
