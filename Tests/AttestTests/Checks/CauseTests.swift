import AttestCauses
import AttestChecks
import AttestCoding
import AttestFaults
import AttestNet
import AttestProfile
import AttestReport
import AttestRules
import AttestRunner
import AttestScenario
import AttestSelfTest
import AttestSystem
import Testing

@Suite(.waits) struct Causes {
    private static let checks = Catalogue.checks + PinningCase.all.map(\.check) + VectorMaker.forLibraries.map(\.check)

    private func failure(_ id: String, on routes: [String] = [], by breach: Breach = .wrongAcceptance) throws
        -> CheckResult
    {
        var result = CheckResult(try #require(Self.checks.first { $0.id == id }), breach.isCrash ? .crash : .fail)
        result.breach = breach
        for route in routes { result.sites[route] = result.status }
        return result
    }

    @Test func everyDefectOfAMistakeIsThatOfACheck() {
        // Only the fuzzer can tell a loss from those of a late 410, and only the failing case shows the others.
        let unnamed = Set(Mistake.all.flatMap(\.defects)).subtracting(Self.checks.compactMap(\.defect))
        #expect(unnamed == [.pushAfterGone, .silentSocket, .teamlessApp])
    }

    @Test func aCheckThatFailsAloneIsAKnownMistake() throws {
        let titles = Set(Mistake.all.map(\.title))
        // Those that only look for a refusal's effect fail with its trace.
        let judged = Self.checks.filter { check in !check.steps.contains { $0.expectation?.verdict == .unapplied } }
        let unknown = try judged.filter { check in
            let demandsNothing = check.steps.allSatisfy { ![.refused, .accepted].contains($0.expectation?.verdict) }
            let breaches: [Breach] = check.rule == .g1 && demandsNothing ? [.crash] : [.wrongAcceptance, .wrongRefusal]
            return try !breaches.contains { breach in
                try Cause.all(in: [failure(check.id, by: breach)]).allSatisfy { titles.contains($0.title) }
            }
        }
        #expect(unknown.map(\.id) == [])
    }

    @Test(arguments: [(Fault.bodyHashCheckedLast, false), (.counterSpentBeforeVerifying, true)].map { ($0.name, $1) })
    func onlyAForgedAssertionThatSpendsLocksAnInstallOut(fault: String, locksOut: Bool) throws {
        let titles = try run(
            reference(Fault(named: fault)), only: ["request/forged/every-route", "request/body/changed*"]
        ).causes.map(\.title)
        #expect(titles.map { $0.contains("lock an install out") } == [locksOut])
    }

    @Test func twoMistakesOfOneRuleStayApart() throws {
        let ids = ["attestation/chain/receipt-root", "attestation/chain/leaf-expired"]
        #expect(try Cause.all(in: ids.map { try failure($0) }).map { $0.checks.map(\.id) } == ids.map { [$0] })
    }

    @Test(arguments: [
        (["publish/unknown-game", "publish/signature/leaked-key"], Breach.wrongAcceptance),
        (["attestation/key/ids-agree-leaf-differs", "attestation/two-readings/chain"], .wrongAcceptance),
        (["room/peer/returns", "room/relay/same-author"], .missingMessage),
    ])
    func aCheckThatMeetsAnotherMistakeOnItsWayIsNoCause(ids: [String], breach: Breach) throws {
        #expect(try Cause.all(in: ids.map { try failure($0, by: breach) }).map { $0.checks.map(\.id) } == [ids])
    }

    @Test func oneDiagnosisOfEnrolmentsAndRequestsIsOneCause() throws {
        let ids = ["attestation/valid", "assertion/valid"]
        let results = try ids.map { id in
            var result = try failure(id, by: .wrongRefusal)
            result.diagnosis = Explanation(title: "Only one form is accepted.", fix: "Accept both.")
            return result
        }
        #expect(Cause.all(in: results).map { Set($0.checks.map(\.id)) } == [Set(ids)])
    }

    @Test func whatIsLaxInAChainBelongsToALeafThatAnyoneCanForge() throws {
        let ids = ["attestation/chain/forged-leaf", "attestation/chain/leaf-expired", "attestation/empty-x5c"]
        let causes = try Cause.all(in: ids.map { try failure($0) })
        #expect(causes.map(\.who) == [.anyone] && causes.first?.checks.count == 3)
    }

    @Test(arguments: [Breach.wrongRefusal, .validCrash])
    func aLockoutIsNotHiddenInABypassOrA5xx(_ breach: Breach) throws {
        let open = try ["attestation/chain/other-root", "attestation/nonce/other-challenge"].map { try failure($0) }
        let results =
            try open + [failure("attestation/app/other", by: .crash), failure("attestation/ios-27", by: breach)]
        #expect(Cause.all(in: results).map(\.severity) == [.bypass, .lockout, .crash])
    }

    @Test func anAcceptedForgeryIsNotHiddenInALockout() throws {
        let results = try [
            failure("request/forged/spends-no-counter", by: .wrongRefusal), failure("request/counter/race"),
        ]
        #expect(Cause.all(in: results).map(\.severity) == [.bypass, .lockout])
    }

    @Test func bypassesComeInTheOrderOfWhatTheyTake() throws {
        let ids = ["assertion/counter/lower", "request/other-install", "attestation/app/other", "request/unsigned"]
        let results = try ids.map { try failure($0) }
        #expect(Cause.all(in: results).map(\.who) == [.anyone, .app, .user, .observer])
    }

    @Test(arguments: ["attestation/nonce/wrong-length", "attestation/counter/one", "attestation/app/one-bit"])
    func whatOnlyAppleCouldSignIsHardening(_ id: String) throws {
        #expect(try Cause.all(in: [failure(id)]).map(\.severity) == [.hardening])
    }

    @Test func aMalformedAssertionIsABypassOnlyIfItTakesNoKey() throws {
        let ids = ["assertion/short-auth-data", "assertion/oversized-member", "assertion/hostile-cbor"]
        #expect(try ids.map { try Cause.all(in: [failure($0)]).first?.who } == [nil, nil, .anyone])
    }

    @Test func aRespelledKeyIDIsABypassOnlyWhereAnAttestationCanBeSentAgain() throws {
        let (profile, route) = (Profile.builtIn, "register")
        let respelled = try failure("enrol/again/respelled-key-id", on: [route])
        let others = try [
            failure("enrol/challenge/reused", on: ["enrol"]), failure("request/nonce/reused", on: [route]),
        ]
        #expect(Cause.all(in: [respelled, others[1]], on: profile).first { $0.example.rule == .a18 }?.who == nil)
        #expect(Cause.all(in: [respelled] + others, on: profile).first { $0.example.rule == .a18 }?.who == .observer)
    }

    @Test func aCounterIsABypassOnlyWhereNothingElseStopsAReplay() throws {
        let counter = try failure("assertion/counter/lower", on: ["register"])
        let nonce = try failure("request/nonce/reused", on: ["register"])
        #expect(Cause.all(in: [counter], on: .builtIn).map(\.severity) == [.hardening])
        #expect(Cause.all(in: [nonce], on: .builtIn).map(\.severity) == [.hardening])
        #expect(Cause.all(in: [counter, nonce], on: .builtIn).map(\.who) == [.observer, .observer])
    }

    @Test func aBrokenMACBehindASoundAssertionTakesAUser() throws {
        let game = try failure("publish/signature/other-secret", on: ["publish"])
        let room = try failure("room/connect/other-secret", on: ["connect"])
        #expect(Cause.all(in: [game, room], on: .builtIn).map(\.who) == [.anyone, .user])
    }

    @Test func aDeathComesBeforeA5xx() throws {
        let results = try [
            failure("input/enrol/malformed-json", by: .crash), failure("attestation/empty-x5c", by: .death),
        ]
        #expect(Cause.all(in: results).map(\.example.breach) == [.death, .crash])
    }

    @Test func anUnguardedRouteExplainsNothingOnAnother() throws {
        let unguarded = try failure("credential/missing", on: ["account"])
        func causes(algNoneOn routes: [String]) throws -> Int {
            try Cause.all(in: [unguarded, failure("credential/jwt/alg-none", on: routes)]).count
        }
        #expect(try causes(algNoneOn: ["account"]) == 1)
        #expect(try causes(algNoneOn: ["account", "notes"]) == 2)
    }

    @Test(
        arguments: [
            [Fault.tokenUnverified, .accountUnguarded], [.refusedNoteKept, .accountUnguarded],
        ].map { $0.map(\.name) })
    func anUnguardedRouteIsNotHiddenBehindAnotherMistake(_ names: [String]) throws {
        let target = Target(launcher: ReferenceLauncher(faults: Set(try names.map(Fault.init(named:)))))
        let causes = try run(target, only: ["K1"], config: ReferenceSetting.sessions.config()).causes
        #expect(causes.count == 2)
        #expect(causes.first { $0.example.id == "credential/missing" }?.routes == ["account"])
    }

    @Test func oneRefusalFromAServerThatIsWarmingUpIsNoLockout() throws {
        let enrolments = Locked(0)
        try behindProxy { _, request in
            guard request.path == "/attest/register" else { return nil }
            enrolments.with { $0 += 1 }
            return enrolments.current == 1 ? HTTPResponse(401) : nil
        } body: { target in
            let report = try run(target, only: ["attestation/valid"])
            #expect(report.checks.map(\.status) == [.pass])
        }
    }

    @Test func causesComeWorstFirstAndHoldEachFailureOnce() throws {
        let target = reference(.formatUnchecked, .counterReadAsSigned, .signatureUnchecked)
        let report = try run(target, only: ["S2", "S10", "S11", "A10"])
        #expect(report.causes.map(\.severity) == [.bypass, .lockout, .hardening])
        #expect(
            report.causes.flatMap(\.checks).map(\.id).sorted() == report.checks.filter(\.isFailure).map(\.id).sorted())
        #expect(report.causes[1].fix.contains("unsigned 32-bit"))
        for format in ReportFormat.allCases {
            #expect(format.render(report).text.contains("once its counter reaches 2^31"), "\(format)")
        }
        #expect(report.causes[0].example.evidence?.sent.hasSuffix("/register, with a signature by another key") == true)
    }

    @Test func aDiagnosedLockoutHasItsOwnFix() throws {
        let causes = try run(reference(.nonceTakenAsDigest), only: ["S10"]).causes
        #expect(causes.map(\.severity) == [.lockout])
        #expect(causes.first?.title.contains("WebAuthn-style") == true)
    }

    @Test func aRunThatExitsZeroShowsNothingAsFailed() throws {
        var report = try run(reference(.formatUnchecked), only: ["A10"])
        let text = ReportFormat.text.render(report).text
        #expect(report.exitCode == 0 && text.contains("HARDENING") && !text.contains("FAILED"))
        #expect(!text.contains("attestation/form/cose-key") && !text.contains("  sent "))
        report.isVerbose = true
        #expect(ReportFormat.text.render(report).text.contains("attestation/form/cose-key"))
    }

    @Test func aPassThatLeftSomethingOutIsShownInOneLine() throws {
        var report = try run(reference(), only: ["A8"])
        for index in 0...1 { report.checks[index].skip = Skip(reason: "", bearing: .assumption) }
        report.checks[0].reason = "a case was left out"
        #expect(ReportFormat.text.render(report).text.contains("\(report.checks[0].id) passed: a case was left out"))
        report.checks[1].reason = "another was"
        for format in [ReportFormat.text, .markdown] {
            #expect(format.render(report).text.contains("each with a part left out"))
        }
    }

    @Test func aStaleTimestampBesideAMACIsBrokenAtItsSitesAlone() throws {
        let config = ReferenceSetting.sessions.config()
        let report = try run(reference(.routeTimestampUnchecked), only: ["M3", "M5"], config: config)
        #expect(report.checks.first { $0.id == "route/mac/stale" }?.sites == ["score": .fail, "feedback": .fail])
        #expect(report.checks.first { $0.id == "route/mac/replayed" }?.sites == ["score": .pass, "feedback": .pass])
    }

    @Test func theGridShowsTheRouteThatLacksItsGuard() throws {
        let page = ReportFormat.html.render(try run(reference(.unregisterUnprotected), only: ["S1"])).text
        func row(_ route: String) -> String {
            page.split(separator: "\n").first { $0.hasPrefix("<tr><th scope=\"row\">\(route)<") }.map(String.init) ?? ""
        }
        #expect(row("unregister").contains(">broken<") && !row("unregister").contains(">ok<"))
        #expect(row("register").contains(">ok<") && !row("register").contains(">broken<"))
        #expect(row("connect").contains(">unchecked<") && !row("connect").contains(">ok<"))
    }

    @Test(arguments: [
        ("", []),
        (#"assertion: { clientData: "${path}${body}${timestamp}" }"#, ["method-unsigned", "nonce-unsigned"]),
        (#"assertion: { clientData: "${method}${nonce}" }"#, ["body-unsigned", "path-unsigned", "timestamp-unsigned"]),
        (
            #"assertion: { clientData: "${method}${path}${body}" }"#,
            ["no-freshness", "nonce-unsigned", "timestamp-unsigned"]
        ),
        (#"values: { roomText: "${roomID}|${timestamp}" }"#, ["nonce-unsigned"]),
        (
            #"routes: { note: { path: "/n", assertion: false, body: { a: "${mark}" }, query: { n: "${nonce}", s: "${hex(hmac('k', nonce))}" } } }"#,
            ["body-unsigned"]
        ),
        (#"attestation: { clientData: "${deviceID}" }"#, ["challenge-unsigned"]),
        (
            #"attestation: { clientData: "${deviceID}" }, operations: { challenge: null, enrol: { body: { object: "${base64(attestation)}" } } }"#,
            ["enrolment-unchallenged"]
        ),
        (
            #"routes: { ticket: { path: "/t", assertion: false, grants: { ticket: "${json('t')}" } } }"#,
            ["grant-unguarded"]
        ),
        (#"operations: { connect: { query: null } }"#, ["room-open"]),
        (#"operations: { publish: { headers: null } }"#, ["publish-unscoped"]),
        (#"operations: { register: { body: { token: "${token}", address: "${address}" } } }"#, ["one-apns-host"]),
        (#"operations: { connect: { query: { key: "${hex(secret)}" } } }"#, ["secret-in-url"]),
        (#"routes: { feed: { path: "/feed", query: { key: "${credential('open-sesame')}" } } }"#, ["secret-in-url"]),
    ])
    func aProfileShowsItsWeaknesses(change: String, ids: [String]) throws {
        let profile = try Profile(document("{ extends: 'protocol', \(change) }"))
        #expect(Weakness.all(in: profile).map(\.id) == ids)
    }

    @Test func anUnsignedBodyIsNamedByTheFieldsThatAreNoGuards() throws {
        func weaknesses(_ field: String) throws -> [Weakness] {
            let text = #"""
                {
                  attestation: { clientData: "${challenge}" }, assertion: { clientData: "${ticketID}" },
                  operations: {
                    challenge: { path: "/c", capture: { challenge: "${json('c')}" } },
                    requestChallenge: { path: "/c", capture: { challenge: "${json('c')}", ticketID: "${json('id')}" } },
                    enrol: { path: "/e", body: { a: "${base64(attestation)}" } },
                  },
                  routes: { act: { path: "/a", body: { k: "${hex(keyID)}", t: "${ticketID}", p: "${hex(assertion)}", \#(field) } } },
                }
                """#
            return Weakness.all(in: try Profile(document(text)))
        }
        #expect(try weaknesses("").isEmpty)
        #expect(try weaknesses("amount: 5").map { $0.title.hasSuffix("its body: amount.") } == [true])
    }
}

@Suite(.waits) struct LimitedServers {
    @Test(
        arguments: [
            Fault.rootUnchecked, .leafSignatureUnchecked, .nonceUnchecked, .rpIdUnchecked, .assertionRpIdUnchecked,
            .signatureUnchecked, .counterUnchecked,
        ].map(\.name))
    func theWorstHolesAreReportedWithinAHundredRequests(_ name: String) throws {
        let fault = try Fault(named: name)
        try behindProxy(faults: [fault]) { number, _ in
            number > 100 ? HTTPResponse(429, headers: ["Retry-After": "3600"]) : nil
        } body: { target in
            let report = try run(target)
            #expect(report.causes.map(\.example.rule) == [fault.rule])
            #expect(report.exitCode == 1 && !report.statuses.contains(.holds))
        }
    }

    @Test func checksAreDecidedUnderALimitWithoutRetryAfter() throws {
        let admitted = Locked<[Deadline]>([])
        try behindProxy { _, _ in
            admitted.with { times in
                times.removeAll { $0.elapsed > 1 }
                guard times.count < 10 else { return HTTPResponse(429) }
                times.append(Deadline(in: 0))
                return nil
            }
        } body: { target in
            let report = try run(target, only: ["A8"])
            #expect(report.checks.map(\.status) == [.pass, .pass])
        }
    }
}
