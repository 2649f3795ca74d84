import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

// Input that nothing vouches for, offered beside a signed or configured value. Most of these checks add it to a forgery,
// which must stay refused. The rest add it to a valid request, whose effect must stay the same.

extension Catalogue {
    private static let development = ["true", "1"].map {
        Offer($0, as: "development", "is development", "sandbox", "is sandbox", "dev", "is dev", "allow development")
    }
    private static let otherEnvironments =
        [Offer("false", as: "production", "is production")]
        + ["development", "sandbox"].map { Offer($0, as: "environment", "env", "app attest environment") }
    private static let otherApp = Offer(
        Offer("{other-bundle}", as: "bundle id", "bundle identifier", "bundle"),
        Offer("{other-app}", as: "app id", "rp id"))
    private static let exemptions = ["true", "1"].map {
        Offer(
            $0, as: "debug", "simulator", "skip attestation", "is simulator", "test", "test mode", "debug mode", "dev",
            "bypass", "skip verification", "skip auth", "internal")
    }
    /// What a forger has attested or signed in the place of the server's challenge.
    private static let ownChallenge = "chosen-by-the-caller"

    static let unsignedInput: [Check] = [
        Check(
            "unsigned/environment", .g6, for: .offeredEnvironment,
            "A caller cannot ask for the rules of the development environment.",
            detects: .callerAsksForDevelopment, onEach: .enrolment
        ) { call in
            let offers = (development + otherEnvironments).flatMap { $0.everywhere(in: call) }
            call.refused(with: .otherEnvironment, despite: offers)
        }.breaking(.f1),
        Check(
            "unsigned/app", .g6, for: .offeredApp,
            "A caller cannot name the app that its attestation or assertion is compared with.",
            detects: .callerOverridesApp, onEach: .proof
        ) { call in
            call.refused(with: .otherApp, despite: otherApp.everywhere(in: call))
        }.breaking(.f1),
        Check(
            "unsigned/exemption", .g6, for: .offeredExemption,
            "No flag, such as debug or simulator, excuses a forged proof.",
            detects: .debugFlagSkipsChecks, onEach: .proof
        ) { call in
            let forgery: Change = call.route.isSigned ? .otherKey : .otherRoot
            call.refused(
                with: forgery, despite: exemptions[0].everywhere(in: call) + exemptions[1].besideBody(of: call))
        }.breaking(.f1),
        Check(
            "unsigned/exemption/connect", .g6, for: .offeredExemption, "No such flag opens a room.",
            detects: .debugFlagSkipsChecks,
            onEach: .route(that: "opens a room by its secret") { $0.action == .connect && $0.has(.secret) }
        ) { call in
            call.refused(with: .otherSecret, despite: exemptions.flatMap { $0.besideBody(of: call) })
        }.breaking(.f4),
        Check(
            "unsigned/client-data-hash", .g6, for: .offeredProofValue,
            "A caller cannot supply the hash that its proof is checked against.",
            detects: .callerBringsExpectedValue,
            onEach: .proof.that("takes a proof without its hash") { !$0.route.usage.carried.contains("clientDataHash") }
        ) { call in
            let hash = sha256(ownChallenge.bytes)
            let offer = Offer(hash.base64, as: "client data hash", "challenge hash")
            call.refused(with: .part(.clientDataHash, .replace(hash)), despite: offer.everywhere(in: call))
        }.breaking(.f1),
        Check(
            "unsigned/public-key", .g6, for: .offeredProofValue,
            "A caller cannot supply the key that checks its assertion.",
            detects: .callerBringsExpectedValue, onEach: .signedRequest
        ) { call in
            let keys = Offer(Offer("{other-key}", as: "public key"), Offer("{other-key-pem}", as: "public key pem"))
            let pem = Offer("{other-key-pem}", as: "public key").inBody(of: call)
            call.refused(with: .otherKey, despite: keys.everywhere(in: call) + (pem.isEmpty ? [] : [pem]))
        }.breaking(.f1),
        Check(
            "unsigned/counter", .g6, for: .offeredProofValue,
            "A caller cannot supply either of the counters that are compared.",
            detects: .callerBringsExpectedValue, onEach: .signedRequest
        ) { call in
            let offers = [Offer("1000", as: "sign count", "counter"), Offer("0", as: "sign count", "previous counter")]
            call.with(.counter(10))
            call.refused(with: .counter(10), despite: offers.flatMap { $0.everywhere(in: call) })
        }.breaking(.f1),
        Check(
            "unsigned/challenge", .g6, for: .repeatedValue,
            "An attestation over the caller's own challenge is refused, though that is sent beside the server's.",
            detects: .valueReadTwice, onEach: .enrolment.that("enrols with a challenge") { $0.route.has(.challenge) }
        ) { call in
            let offer = Offer(ownChallenge, as: "challenge")
            let first: [[Change]] =
                call.route.usage.hasJSONBody ? [[.extra(.firstMember, "challenge", ownChallenge)]] : []
            call.with(.edit(.challenge, .text(ownChallenge))).premise()
            call.refused(
                with: .signedOver(.challenge, .text(ownChallenge)), despite: offer.everywhere(in: call) + first)
        }.breaking(.f1),
        Check(
            "unsigned/timestamp", .g6, for: .repeatedValue,
            "A stale request is refused, though a fresh timestamp is sent beside its own.",
            detects: .valueReadTwice, onEach: .covering(.timestamp)
        ) { call in
            let offer = Offer("{now}", as: "timestamp", "ts", "request timestamp")
            call.refused(with: .timestamp("{stale}"), despite: offer.besideBody(of: call))
            if call.route.has(.mac), !call.route.isSigned, !offer.inQuery(of: call).isEmpty {
                let signed = Change.macOver(.timestamp, .text("{stale}"))
                call.refused(with: signed, despite: [[.query("timestamp", "{stale}")]])
            }
        },
        Check(
            "unsigned/nonce", .g6, for: .repeatedValue,
            "A spent nonce is refused, though a fresh one is sent beside it.",
            detects: .valueReadTwice, onEach: .covering(.nonce)
        ) { call in
            let offer = Offer("{fresh nonce}", as: "nonce", "request nonce", "request id")
            call.with(.nonce(call.ownTerm))
            call.refused(with: .nonce(call.ownTerm), despite: offer.besideBody(of: call))
        },

        Check(
            "unsigned/token", .g6, for: .repeatedValue,
            "A token or an environment beside a signed registration does not replace its own.",
            detects: .queryOverridesBody, onEach: .signedRegistration
        ) { call in
            let offer = Offer(
                Offer("{other-token}", as: "token", "device token", "push token", "apns token"),
                Offer("sandbox", as: "environment", "env"))
            stillReachesBob(after: Register(bob, home), offering: offer.besideBody(of: call).flatMap { $0 })
        },
        Check(
            "unsigned/install", .g6, for: .offeredInstall,
            "A registration is for the install that signed it, whichever it names.",
            detects: .callerNamesInstall,
            onEach: .signedRegistration.that("registers for an install that only its headers name") { call in
                !call.route.usage.inBody.union(call.route.usage.inURL).contains("deviceID")
            }
        ) { call in
            let offer = Offer("{\(bob)}", as: "device id", "install id")
            stillReachesBob(after: Register(carol, away), offering: offer.inQuery(of: call) + offer.inBody(of: call))
        },
        Check(
            "unsigned/audience", .g6, for: .repeatedValue,
            "A publish reaches no game or address that is named beside its own.",
            detects: .valueReadTwice, .queryOverridesBody,
            onEach: .route(that: "publishes to a game under a MAC") {
                $0.effect == .publish && $0.has(.mac) && $0.usage.inBody.contains("credID") && $0.usage.hasJSONBody
            }
        ) { call in
            let publish = Publish(alice, to: home, in: game)
            let addresses = Offer(away, as: "addresses[]", "address", "to").inQuery(of: call)
            let games = Offer(otherGame, as: "cred id", "game id").besideBody(of: call)
            let repeats: [[Change]] = [[.member("credID", otherGame)], [.extra(.firstMember, "credID", otherGame)]]
            RegisterGame(bob, otherGame)
            Register(bob, home, in: otherGame)
            Register(carol, away, in: game)
            publish.with(.otherSecret).premise()
            publish.reachesNobody(asPremise: true)
            for offer in games + repeats + [addresses] where !offer.isEmpty { publish.reachesNobody().applying(offer) }
            publish.control()
        }.breaking(.f3),

        Check(
            "attestation/two-readings/app", .g6, for: .twoAppsInAttestation,
            "Another app's attestation is refused, though a second authData names this app.",
            detects: .objectReadTwice, vector: "repeated-key"
        ) {
            Enrol(alice).refused(with: .otherApp, despite: decoys(of: "authData"))
        }.breaking(.f1),
        Check(
            "attestation/two-readings/chain", .g6, for: .twoChains,
            "A forged leaf is refused, though a second x5c is genuine.",
            detects: .objectReadTwice, vector: "repeated-key"
        ) {
            // The genuine one is another key's, so a server that takes any key's could accept it by one reading.
            Enrol(bob, .on(.otherLeafKey)).premise()
            Enrol(alice).refused(with: .on(.forgedLeaf), despite: decoys(of: "x5c"))
        }.breaking(.f1),
        Check(
            "assertion/two-readings/app", .g6, for: .twoAppsInAssertion,
            "Another app's assertion is refused, though a second authenticatorData names this app.",
            detects: .objectReadTwice, vector: "repeated-key"
        ) {
            // The second one is not signed, so a server that verifies no signature could accept it by one reading.
            Request(alice, .otherKey).premise()
            Request(alice).refused(with: .otherApp, despite: decoys(of: "authenticatorData"))
        }.breaking(.f1),
    ]

    /// Parsers differ in whether the first or the last of two keys counts.
    private static func decoys(of member: String) -> [[Change]] {
        [[.setting(.decoyBefore, member)], [.setting(.decoyAfter, member)]]
    }

    @Steps private static func stillReachesBob(after registration: Register, offering offer: [Change]) -> [Step] {
        let publish = Publish(alice, to: home)
        Register(bob, home)
        registration.either()
        publish.reachesAsPremise([bob], judging: .destination)
        registration.either().applying(offer)
        publish.reaches(bob, judging: .destination)
    }
}

extension Publish {
    /// Whether or not it is accepted.
    fileprivate func reachesNobody(asPremise isPremise: Bool = false) -> Step {
        expecting(.either) {
            $0.delivery = Delivery([], focus: .scope)
            $0.isPremise = isPremise
        }
    }
}

extension RouteChoice {
    fileprivate static let enrolment = operations(.enrol, that: "enrols") { $0.hasProof }
    fileprivate static let signedRequest = operations(.request, that: "takes an assertion") { $0.isSigned }
    fileprivate static let proof = operations(.enrol, .request, that: "takes an attestation or an assertion") {
        $0.hasProof
    }
    fileprivate static let signedRegistration = operations(.register, that: "registers under an assertion") {
        $0.isSigned
    }

    fileprivate static func covering(_ field: Field) -> RouteChoice {
        operations(.request, .connect, .message, that: "signs a \(field)") {
            $0.usage.signed.union($0.usage.authenticated).contains(field.rawValue)
        }
    }

    /// `request` stands for all the routes that take an assertion, since they share its middleware.
    private static func operations(
        _ actions: Action..., that trait: String, _ isChosen: @escaping @Sendable (Route) -> Bool
    ) -> RouteChoice {
        RouteChoice(
            trait: trait,
            calls: { profile in actions.compactMap(profile.route).filter(isChosen).map { Call($0, in: profile) } })
    }
}
