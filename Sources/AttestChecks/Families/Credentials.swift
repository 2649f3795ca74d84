import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    static let credentials: [Check] = [
        Check(
            "credential/missing", .k1, for: .missingCredential,
            "A request without its credential, or with an empty one, is refused.",
            detects: .credentialUnchecked, .accountUnguarded,
            onEach: .credential.that("takes a credential outside its path") {
                !$0.route.usage.inPath.contains($0.credential)
            }
        ) { call in
            call.refused(forged: .missing, .empty)
        }.alsoWithoutEnrolment,
        Check(
            "credential/changed", .k1, for: .changedCredential,
            "A credential with one character changed, or with more, is refused, also after the true one.",
            detects: .tokenUnverified, .refusedNoteKept, onEach: .credential
        ) { call in
            call.earlier
            call.refused(forged: .changedEnd, .changedMiddle, .changedStart, .extended)
        },
        Check(
            "credential/other-case", .k1, for: .credentialInOtherCase,
            "A credential of mixed case is refused in the other case.",
            detects: .tokenUnverified, onEach: .possibleJWT
        ) { call in
            call.refused(forged: .otherCase)
        },
        Check(
            "credential/cut-short", .k1, for: .shortCredential, "The start of a credential is refused.",
            detects: .apiKeyPrefixCompared,
            onEach: .credential
        ) { call in
            call.refused(forged: .cutShort, .halved)
        },
        Check(
            "credential/not-ascii", .k1, for: .changedCredential,
            "A credential of the right length that is not ASCII is refused.", detects: .credentialUnchecked,
            onEach: .credential
        ) { call in
            call.refused(each: [Forgery.wideBytes, .wideCharacters].map { call.sending(.forged($0)) }, orClosed: true)
        },
        Check(
            "credential/never-issued", .k1, for: .unissuedCredential,
            "A credential that was never issued is refused, whatever its form.",
            detects: .credentialUnchecked, onEach: .credential
        ) { call in
            call.refused(sending: [.forged(.neverIssued)] + ["undefined", "null", "constructor"].map { .text($0) })
        },
        Check(
            "credential/leaked", .k1, for: .leakedBearer, "The secret that old builds shipped is no credential.",
            detects: .credentialUnchecked,
            onEach: .credential.that("takes a credential, and no assertion") { !$0.route.hasProof }
        ) { call in
            let inItsPlace = ["{bearer}", "Bearer {bearer}"].map { [call.sending(.text($0))] }
            let isFree = !call.route.usage.headers.contains("authorization")
            call.refused(eachOf: inItsPlace + (isFree ? [[call.sending(.forged(.missing)), .leakedBearer]] : []))
        }.needing(.leakedBearer).alsoWithoutEnrolment.breaking(.f1),
        Check(
            "credential/swapped", .k1, for: .swappedCredential, "One grant does not work in the place of another.",
            detects: .refreshTokenGivesAccess,
            onEach: .credential.that("takes one of several grants") { !$0.otherGrants.isEmpty }
        ) { call in
            call.refused(sending: call.otherGrants.map { .swapped($0) })
        },
        Check(
            "credential/jwt/alg-none", .k1, for: .unsignedJWT, "A JWT that says it needs no signature is refused.",
            detects: .tokenAlgNone,
            onEach: .possibleJWT
        ) { call in
            call.refused(forged: .algNone, .algNoneMixedCase)
        },
        Check(
            "credential/jwt/unsigned", .k1, for: .unsignedJWT, "A JWT without its signature is refused.",
            detects: .tokenUnverified,
            onEach: .possibleJWT
        ) { call in
            call.refused(forged: .emptySignature, .noSignature)
        },
        Check(
            "credential/jwt/empty-key", .k1, for: .jwtUnderEmptyKey,
            "A JWT signed with the empty key, as of an unset variable, is refused.",
            detects: .tokenUnverified, onEach: .possibleJWT
        ) { call in
            call.refused(forged: .emptyKey)
        },
        Check(
            "credential/jwt/guessed-key", .k1, for: .jwtUnderGuessedKey,
            "A JWT signed with a secret that anyone would guess, such as `changeme` or the bundle ID, is refused.",
            detects: .tokenKeyGuessable, onEach: .possibleJWT
        ) { call in
            call.refused(sending: [.guessed("{app}")])
        },
        Check(
            "credential/jwt/own-key", .k1, for: .jwtWithOwnKey,
            "A JWT that brings the key to verify it with is refused.",
            detects: .tokenBringsKey, onEach: .possibleJWT
        ) { call in
            call.refused(forged: .ownSecret, .ownPublicKey)
        },
        Check(
            "credential/jwt/changed-claims", .k1, for: .changedClaims,
            "A JWT with other claims under its old signature is refused.",
            detects: .tokenUnverified, onEach: .possibleJWT
        ) { call in
            call.earlier
            call.refused(forged: .addedClaim, .otherSubject)
        },

        Check(
            "credential/in-refusal", .k2, "A refused request is granted nothing that works.", detects: .refusalGrants,
            onEach: .route(that: "has a guard and grants a credential") {
                !$0.template.grantedNames.isEmpty && !$0.forgeries.isEmpty
            }
        ) { call in
            call.earlier
            for defect in call.route.forgeries { call.with(defect).unapplied() }
        }.witnessing(only: .grant),

        Check(
            "credential/other-scope", .k3, "A credential for one room, game or address is refused for another.",
            detects: .ticketOpensAnyRoom,
            onEach: .credential.that("names a room, game or address, and takes a grant for one") { call in
                if call.grant?.belongsToAddress == true { return call.route.usage.uses(.address) }
                guard let kind = call.grant?.source.scope else { return false }
                return call.route.scope == kind && call.route.usage.uses(kind.field)
            }
        ) { call in
            let scope = call.route.scope == .room ? otherRoom : otherGame
            call.refused(sending: [.grantedFor(call.grant?.belongsToAddress == true ? away : scope)])
        },

        Check(
            "credential/reused", .k4, "A credential that is declared `once` is refused the second time.",
            detects: .ticketReusable, onEach: .onceCredential
        ) { call in
            call
            call.refused(sending: [.again])
        },
        Check(
            "credential/race", .k4, "Of concurrent uses of such a credential, at most one is accepted.",
            detects: .ticketRace, onEach: .onceCredential
        ) { call in
            Race { _ in call.with(call.sending(.again)) }.hasOneWinnerAtMost()
            call.control()
        },
        Check(
            "credential/superseded", .k4, for: .supersededCredential,
            "A credential that lasts `until-next` is refused once its successor has been used.",
            detects: .renewedTokenKept,
            onEach: .credential.that("swaps a grant that lasts `until-next` for a new one") {
                $0.grant?.lastsUntilNext == true && $0.route.template.grantedNames.contains($0.credential)
            }
        ) { call in
            call
            call
            call.with(call.sending(.superseded)).refusedAlone()
            // A server may take that for theft, and end the whole session.
            call.by(bob).control()
        },

        Check(
            "credential/revoked", .k5, for: .revokedCredential,
            "A credential is refused from a second after its logout.",
            detects: .logoutNotEnforced, .logoutKeepsRefresh,
            onEach: .credential.that("takes a grant that another `revokes`") {
                !$0.logouts.isEmpty && $0.route.template.revoked.isEmpty && $0.route.effect != .enrol
            }
        ) { call in
            // An enrolment is not repeated to renew what it granted, so there a logout is for good.
            let isForGood = call.grant?.source.effect == .enrol
            for (number, logout) in call.logouts.prefix(call.sharedIn == nil ? 3 : 1).enumerated() {
                let user = isForGood ? "user \(number)" : alice
                for object in call.route.objects { Call(object.source, in: call.profile).by(user) }
                logout.by(user)
                Step.waiting(.afterRevocation)
                call.by(user, call.sending(.revoked)).refusedAlone()
                call.elsewhere.control()
            }
        },
        Check(
            "credential/revoked/next-login", .k5, for: .loginAfterLogout, "A login straight after a logout works.",
            detects: .sessionNamedByInstall,
            onEach: .credential.that("takes a grant that it `revokes`") {
                $0.route.credentials.first(where: $0.route.template.revoked.contains) == $0.credential
                    && $0.grant?.source.action.isOwnRoute == true
            }
        ) { call in
            call
            call.accepted()
        },
        Check(
            "credential/revoked/open-socket", .k8, for: .socketAfterLogout,
            "A socket neither hears nor is heard from a second after its logout.", detects: .socketSurvivesLogout,
            onEach: .credential.that("opens a socket with a grant that another `revokes`") {
                !$0.logouts.isEmpty && $0.route.effect == .join && $0.sharedIn == nil
            }.provedOnLogins
        ) { call in
            for socket in [alice, bob, carol] { call.by(socket) }
            call.logouts[0]
            Step.waiting(.afterRevocation)
            Send(alice, "{after logging out}")
            for text in ["{first}", "{second}"] {
                Send(bob, text)
                Receive(carol, text)
            }
            Step.unheard("{first}", by: alice)
            Step.unheard("{after logging out}", by: bob)
        },
    ]
}

extension RouteChoice {
    /// Only a live credential shows whether it is a JWT, or has mixed case. The reference server's two tokens do.
    fileprivate static let possibleJWT = RouteChoice(
        trait: credential.trait, isExample: { ["access", "refresh"].contains($0.credential) }, calls: credential.calls)

    fileprivate static let onceCredential = credential.that("takes a grant that is declared `once`") {
        $0.grant?.isOnce == true && $0.grant?.lastsUntilNext == false && $0.route.effect != .enrol
            && !$0.route.onlyRevokes($0.credential)
    }
}

extension Call {
    /// A few of the requests that revoke its credential.
    fileprivate var logouts: [Call] { profile.revokers(of: credential).prefix(3).map { Call($0, in: profile) } }

    /// The kind of scope whose registration grants its credential to all who are in it.
    fileprivate var sharedIn: Scope.Kind? {
        grant.map { Claim($0, by: draft.step) }.flatMap { $0.actor == nil ? $0.scope?.kind : nil }
    }

    /// The same call with a credential that a logout has not ended. A room's or a game's is ended for good.
    fileprivate var elsewhere: Call {
        sharedIn.map { with(.set($0.field, $0 == .room ? otherRoom : otherGame)) } ?? self
    }

    /// A few credentials that this route does not take. A few will do, so that a run grows no faster than its routes.
    fileprivate var otherGrants: [String] {
        guard grant != nil else { return [] }
        let others = profile.grants.filter {
            $0.isCredential && !route.has(.credential($0.name)) && $0.source.action.isRequest
                && $0.source.action != .challenge && route.effect != .enrol
                && !route.needs.contains(where: $0.isReadLike)
        }
        return others.prefix(3).map(\.name)
    }
}
