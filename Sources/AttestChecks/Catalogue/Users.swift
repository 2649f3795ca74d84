import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// Two installs, wherever a request takes a value from its caller.
    static let users: [Check] = [
        Check(
            "users/property", .k6, for: .propertyOfOtherUser,
            "One install cannot read, change, delete or revoke what is another's.",
            detects: .anyoneReadsNotes, .anyoneAddsLines, .anyoneDeletesNotes, .logoutEndsAnySession, onEach: .property
        ) { call in
            let looks = call.viewsOfProperty
            // The same done to Bob's own shows whether each install sees the other's anyway.
            call.by(bob).either()
            call.makingProperty
            for look in looks + looks { look.either() }
            for look in looks where look.route.objects.isEmpty { look.by(bob).either() }
            call.by(bob, call.sending(.heldBy(alice))).either()
            if call.grant?.isCredential == true { Step.waiting(.afterRevocation) }
            for look in looks { look.either() }
        }.needing(.severalUsers),
        Check(
            "users/credential-beside-assertion", .k7, for: .credentialOfOtherUser,
            "One install's assertion is refused beside another's credential.", detects: .tokenFitsAnyInstall,
            onEach: .credential.that("takes an assertion and an install's own credential") {
                $0.route.isSigned && $0.grant?.isPersonal == true && !$0.route.guardsProperty($0.credential)
            }
        ) { call in
            call.refused(sending: [.heldBy(bob)])
        }.needing(.severalUsers).witnessing(only: .grant),
        Check(
            "enrol/again/other-login", .a12, for: .keyOfOtherLogin,
            "A key that one login enrolled is refused under another.",
            detects: .keyOnTwoAccounts,
            onEach: .credential.that("enrols with what `setUp.install` grants") {
                $0.route.effect == .enrol && $0.grant?.source.action == .setUp && $0.grant?.isOnce == false
            }.provedOnLogins
        ) { call in
            call
            call.with(call.sending(.heldBy(bob))).refusedAlone()
            call.by(bob).control()
        }.needing(.severalUsers).witnessing(only: .grant),
        Check(
            "users/race/keys", .s12, for: .mixedKeys,
            "After two installs' requests or enrolments at one moment, neither's key works under the other's name.",
            detects: .keysMixedInRace
        ) { profile in
            Request(alice)
            Request(bob, .counter(20))
            impersonation(of: alice, by: bob, on: profile).premise()
            Race(Request(alice), Request(bob)).either()
            for (one, other) in [(alice, bob), (bob, alice)] {
                impersonation(of: one, by: other, on: profile).refusedAlone()
            }
            Race(Enrol(carol), Enrol(dave)).either()
            for (one, other) in [(carol, dave), (dave, carol)] {
                impersonation(of: one, by: other, on: profile).refusedAlone()
            }
            Request("bystander").control()
        }.needing(.namesOtherInstall).witnessing(only: .grant),
        Check(
            "users/race/counters", .s12, for: .mixedCounters,
            "After two installs' requests at one moment, each has its own counter.", detects: .countersMixedInRace
        ) {
            Request(bob, .counter(40))
            Request(bob, .counter(30)).premise()
            Request(alice, .counter(10))
            Race(Request(alice, .counter(11)), Request(bob, .counter(41))).either()
            Request(bob, .counter(35)).refusedAlone()
            Request(alice, .counter(12)).accepted()
        }.witnessing(only: .grant),
        Check(
            "users/author", .r10, for: .otherAuthor, "A message is not relayed under another author's name.",
            detects: .authorTakenFromMessage,
            onEach: RouteChoice.route(that: "opens a socket for an author whom its messages name") {
                $0.effect == .join && $0.usage.uses(.authorID) && !$0.guards.isEmpty && $0.role == nil
            }.that("opens a socket for an author whom its messages name") {
                $0.profile.envelope?.usage.uses(.authorID) == true
            }.provedOnLogins
        ) { call in
            for socket in [alice, bob] { call.by(socket) }
            Send(alice, "{as herself}")
            Receive(bob, "{as herself}")
            Send(alice, "{as another}", .set(.authorID, "{author \(carol)}"))
        },
        Check(
            "unsigned/object-in-query", .g6, for: .overriddenObject,
            "An ID in the query does not take the place of the one in a signed path.", detects: .queryOverridesNote,
            onEach: .objectInSignedPath
        ) { call in
            let making = call.grant.map { [Call($0.source, in: call.profile)] } ?? []
            for (maker, look) in zip(making, call.witnesses) {
                maker
                look
                maker
                call.with(call.sending(.again), .query(call.credential, "{latest \(call.credential)}")).either()
                look.either()
            }
        },
    ]

    /// A request that one install signs with its own key, in the other's name, with a counter above both of theirs.
    private static func impersonation(of victim: String, by signer: String, on profile: Profile) -> Request {
        let usage = profile.usage(of: .request)
        var request = Request(signer, .counter(60))
        if usage?.carried.contains("keyID") == true { request = request.with(.set(.keyID, victim)) }
        return usage?.uses(.deviceID) == true ? request.with(.device(of: victim)) : request
    }
}

extension RouteChoice {
    /// Each grant of each route that is chosen, whether it is a credential or an object.
    private static func grant(that trait: String, _ isChosen: @escaping @Sendable (Call) -> Bool) -> RouteChoice {
        RouteChoice(trait: trait) { profile in
            profile.routes.filter(\.action.isOwnRoute).flatMap { route in
                route.needs.map { Call(route, in: profile).about($0.name) }.filter(isChosen)
            }
        }
    }

    fileprivate static let property = grant(that: "takes an install's object, or revokes a token that it is given") {
        $0.route.guardsProperty($0.credential) && $0.grant?.isOnce == false
    }

    fileprivate static let objectInSignedPath = grant(that: "has an object in its signed path, and a witness for it") {
        call in
        let route = call.route
        return route.objects.contains { $0.name == call.credential } && route.usage.inPath.contains(call.credential)
            && route.signs(.path) && !route.signs(name: "target") && call.witnesses.contains(where: call.hasSameGrant)
    }
}

extension Call {
    fileprivate var witnesses: [Call] {
        route.template.witness.flatMap { profile.route(.route($0)) }.map { [Call($0, in: profile)] } ?? []
    }

    fileprivate func hasSameGrant(as other: Call) -> Bool { other.route.needs.contains { $0.name == credential } }

    private var neighbours: [Call] {
        profile.routes.filter { $0.action.isOwnRoute && $0.template.revoked.isEmpty && $0.template.method != "DELETE" }
            .map { Call($0, in: profile) }.filter(hasSameGrant)
    }

    /// Alice's requests that make her object, and put her marks in it.
    fileprivate var makingProperty: [Step] {
        guard let grant, !grant.isCredential else { return [] }
        let writers = neighbours.filter { $0.route.writes && $0.route.usage.carried.contains("mark") }
        return [Call(grant.source, in: profile).expecting(.setUp)] + writers.prefix(3).map { $0.either() }
    }

    /// A few of Alice's requests that show her object, or that work only while her token does.
    fileprivate var viewsOfProperty: [Call] {
        guard let grant, !grant.isCredential else { return Array(neighbours.prefix(1)) }
        let readers = neighbours.filter { !$0.route.writes }.prefix(3)
        let lists = Call(grant.source, in: profile).witnesses + witnesses
        return lists.reduce(into: Array(readers)) { views, list in
            if !views.contains(where: { $0.route === list.route }) { views.append(list) }
        }
    }
}
