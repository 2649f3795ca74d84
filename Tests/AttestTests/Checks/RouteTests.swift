import AttestChecks
import AttestCoding
import AttestFaults
import AttestProfile
import AttestReference
import AttestReport
import AttestRunner
import AttestScenario
import AttestSystem
import Testing

@Suite(.waits) struct Routes {
    private let sessions = ReferenceSetting.sessions.config()

    @Test func guardsAreInferredFromWhatATemplateUses() {
        let guards = ["session", "addNote", "status", "ticket"].map { sessions.profile.route(.route($0))?.guards }
        #expect(
            guards == [
                [.assertion, .timestamp, .nonce], [.credential("access")], [.credential("fixed-1")],
                [.mac, .secret, .timestamp, .nonce],
            ])
    }

    @Test func setUpFollowsFromTheGuards() throws {
        func setUp(of name: String) throws -> [String] {
            let step = try #require(sessions.profile.route(.route(name))).plainStep(by: "alice")
            return SetUpPlanner(sessions.profile).setUp(for: step) { _ in true }.map(\.action.description)
        }
        #expect(try setUp(of: "addNote") == ["enrol", "route:session"])
        #expect(try setUp(of: "history") == ["registerRoom", "route:ticket"])
        #expect(try setUp(of: "status") == [])
    }

    @Test(arguments: [
        (Fault.accountUnguarded, "K1", ["account"]), (.redeemUnguarded, "S1", ["redeem"]),
        (.refusedNoteKept, "K1", ["addNote"]), (.apiKeyPrefixCompared, "K1", ["status"]),
        (
            .tokenAlgNone, "K1",
            ["account", "addLine", "addNote", "deleteNote", "listNotes", "logOut", "readNote", "refresh"]
        ), (.ticketReusable, "K4", ["history"]),
    ])
    func aFailureNamesItsRoutesAndNoOthers(fault: Fault, rule: String, routes: [String]) throws {
        let report = try run(reference(fault), only: [rule], config: sessions)
        #expect(Set(report.checks.filter(\.isFailure).flatMap(\.routes)).sorted() == routes)
    }

    /// The expected token was signed with Python's hmac module.
    @Test func aJWTIsSignedAgainWithTheEmptyKey() {
        let forged = Forgery.emptyKey.apply(to: "Bearer eyJhbGciOiJFUzI1NiJ9.e30.c2ln".bytes)
        #expect(
            forged?.text
                == "Bearer eyJhbGciOiJIUzI1NiJ9.eyJhdHRlc3RjaGVjayI6MX0.ltxOwtFskDqjPk9dNNmAd5BDAoOok-MDFaQ4wJOmXrY")
    }

    @Test func noReportShowsAGrantOrAFixedCredential() throws {
        let report = try run(
            reference(.tokenUnverified, .apiKeyPrefixCompared, .refusalGrants), only: ["K1", "K2"], config: sessions)
        #expect(Set(report.checks.filter(\.isFailure).map(\.rule)) == [.k1, .k2])
        let output = ReportFormat.allCases.map { $0.render(report).text }.joined()
        #expect(output.contains("Bearer <hidden>") || output.contains("Authorization: <hidden>"))
        // Each token starts with the base64 of `{"`.
        #expect(!output.contains("eyJ") && !output.contains(Fault.apiKey.prefix(8)))
    }

    @Test func aBaselineEntryCoversOnlyTheRoutesThatItNames() throws {
        let folder = try TemporaryFolder()
        defer { folder.remove() }
        let baseline = try Baseline(path: folder.file("known", "credential/missing on account\n"))
        let comparison = BaselineComparison(command: .run, checks: Catalogue.checks) { _ in false }
        let known = try [Fault.accountUnguarded, .credentialUnchecked].map { fault in
            var report = try run(reference(fault), only: ["credential/missing"], config: sessions)
            comparison.apply(baseline, to: &report)
            return report.checks.map(\.isKnown)
        }
        #expect(known == [[true], [false]])
    }

    @Test(arguments: [
        ("a: { path: '/', assertion: 'no' }", "routes.a.assertion: expected true or false"),
        ("a: { path: '/', once: true }", "routes.a.once: it says that this request's 'grants'"),
        ("a: { path: '/', grant: {} }", "routes.a: unknown key 'grant'. Did you mean 'grants'?"),
        ("a: { path: '/', grants: { nonce: '${reply}' } }", "routes.a.grants.nonce: 'nonce' is one of"),
        ("a: { path: '/', grants: { 'x-y': '${reply}' } }", "routes.a.grants.x-y: an expression can name only"),
        ("a: { path: '/${acess}' }, b: { path: '/', grants: { access: '${reply}' } }", "Did you mean 'access'?"),
        ("a: { path: '/${t}', grants: { t: '${reply}' } }", "routes.a: it needs 't', which comes from 'a'"),
        ("a: { path: '/${mark}', witness: 'lits' }, list: { path: '/' }", "routes.a.witness: unknown route 'lits'"),
        ("a: { path: '/', witness: 'a' }", "routes.a.witness: a witness looks for this route's ${mark}"),
        ("a: { path: '/${hex(random(0))}' }", "routes.a.path: random"),
        ("a: { path: '/', headers: { X: '${random(8)}' } }", "routes.a: random(…) is raw bytes"),
        ("a: { path: '/${credential()}' }", "routes.a.path: credential takes 1"),
        ("a: { path: '/${hex(secret)}' }", "routes.a: 'secret' is that of the room or game"),
        ("publish: { path: '/' }", "routes.publish: an operation has this name too"),
        ("'a b': { path: '/' }", "routes.a b: a route's name is"),
    ])
    func aMistakeNamesItsFileAndKey(routes: String, message: String) {
        let found = complaint { try Profile(document("{ extends: 'protocol', routes: { \(routes) } }")) }
        #expect(found.hasPrefix("test.json5: routes.") && found.contains(message), "\(found)")
    }

    @Test func theManualsProfilesLoad() throws {
        let manual = try ["profiles", "designs"].map { try Files.read("\(projectRoot)/docs/\($0).md").text }.joined()
            .replacing("env('API_KEY')", with: "'key'")
        let profiles = manual.split(separator: "```json5\n").dropFirst().map { $0.split(separator: "```")[0] }
        let whole = try profiles.filter { $0.hasPrefix("{") }.map { try Profile(document(String($0))) }
        #expect(whole.map(\.grants.count) == [0, 1, 0, 0] && whole.flatMap(\.remarks) == [])
    }
}
