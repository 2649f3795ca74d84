import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestProfile
import AttestRunner
import AttestScenario

/// Plays the catalogue's scenarios with no server, and keeps what they mint.
package struct VectorMaker {
    /// 2026-01-01T00:00:00Z.
    package static let goldenTime = 1_767_225_600
    package static let goldenKeys = Keys(seed: Seed("attestcheck golden keys 1"), authority: .golden)
    package static let goldenCast = (seed: Seed("attestcheck golden cast 1"), prefix: "acGold")
    package static var golden: VectorMaker { VectorMaker(keys: goldenKeys, now: goldenTime, seed: goldenCast.seed) }

    /// What a verifier library sees: a challenge that is hashed, and clientData that is JSON with a challenge in it.
    private static let libraryWire = """
        { attestation: { clientData: "${challenge}" }, assertion: { clientData: { challenge: "${challenge}" } },
          operations: { challenge: { path: "/", capture: { challenge: "" } }, requestChallenge: { path: "/", capture: { challenge: "" } },
            enrol: { path: "/", body: "${keyID}${attestation}" }, request: { path: "/", body: "${assertion}" } } }
        """

    let keys: Keys
    let now: Int
    private let seed: Seed

    package init(keys: Keys, now: Int, seed: Seed) { (self.keys, self.now, self.seed) = (keys, now, seed) }

    package func vectors(of kind: Vector.Kind) throws -> [Vector] {
        var config = kind == .policy ? Config.referenceWithOptionalRules : Config()
        if kind.isForLibraries {
            config.profile = try Profile(Document(parsing: Self.libraryWire.bytes, file: "the library profile"))
        }
        let testbed = try Deployment(
            Target(url: ServerURL("http://server.invalid")), config: config, keys: keys, standIn: Rehearsal(),
            prefix: Self.goldenCast.prefix, clock: { [now] in Double(now) }
        ).open()
        let sources =
            Self.plain.filter { $0.kind == kind }.map(\.check)
            + Catalogue.checks.filter { $0.vectorReasons != nil && Vector.Kind(of: $0) == kind }
            + Self.forLibraries.filter { $0.kind == kind }.map(\.check)
        var (vectors, validIDs) = ([Vector](), [JSON: String]())

        func make(_ check: Check, subject: Int, reason: String? = nil, twin: String? = nil) throws -> (
            vector: Vector, inputs: JSON
        ) {
            let player = Player(testbed, seed: seed)
            let history = try check.steps[...subject].flatMap { try player.exchange($0, Handling($0.expectation)) }
            let (inputs, intermediates) = describe(history, as: kind, config: config)
            let request = (["id": .string(check.id)] as JSON).adding(inputs)
            return (
                Vector(
                    kind: kind, check: check, reason: reason, twin: twin, request: request, intermediates: intermediates
                ), inputs
            )
        }
        /// Returns the ID of the valid vector that these steps end in, which is new only if no earlier one has the same inputs.
        func addValid(_ check: Check, isTwin: Bool = false) throws -> String {
            let (vector, inputs) = try make(check, subject: check.steps.count - 1)
            if let known = validIDs[inputs], isTwin { return known }
            validIDs[inputs] = validIDs[inputs] ?? check.id
            vectors.append(vector)
            return check.id
        }

        for source in sources.filter({ $0.vectorReasons == [] }) + sources.filter({ $0.vectorReasons != [] }) {
            let reasons = source.vectorReasons ?? []
            let subjects = source.steps.indices.filter {
                let expectation = source.steps[$0].expectation
                return expectation?.verdict == (reasons.isEmpty ? .accepted : .refused)
                    && expectation?.isPremise == false
            }
            for (number, index) in subjects.enumerated() {
                let id = source.id + (number == 0 ? "" : "/\(number + 1)")
                let before = source.steps[..<index].filter { $0.expectation?.verdict != .refused }
                guard let reason = reasons.prefix(number + 1).last else {
                    _ = try addValid(
                        Check(
                            id: id, rule: source.rule, defect: source.defect, sentence: source.sentence,
                            steps: before + [source.steps[index]])
                    )
                    continue
                }
                let control = source.steps[index...].firstIndex { $0.expectation?.verdict == .control } ?? index
                let after = source.steps[index...control].filter { $0.expectation?.verdict != .refused }
                var twinSteps = before + after
                twinSteps[twinSteps.count - 1].expectation = Expectation(.accepted)
                let twinRule = [.attestations: .a11, .assertions: .s10, .requests: .s10][kind] ?? source.rule
                let twin = try addValid(
                    Check(
                        id: id + "/twin", rule: twinRule,
                        sentence: "The same as \(id), without its defect, is accepted.", steps: twinSteps), isTwin: true
                )
                let check = Check(
                    id: id, rule: source.rule, defect: source.defect, sentence: source.sentence,
                    steps: before + [source.steps[index]] + after)
                vectors.append(try make(check, subject: before.count, reason: reason, twin: twin).vector)
            }
        }
        return vectors
    }
}
