import AttestMint
import AttestScenario

// The cast. Installs are enrolled, and games and rooms registered, at their first use; `stranger` and `unknown` never are.
let (alice, bob, carol, dave, stranger) = ("alice", "bob", "carol", "dave", "stranger")
let (game, otherGame, room, otherRoom, unknown) = ("{game}", "{other game}", "{room}", "{other room}", "{unknown}")
let (home, away) = ("{home}", "{away}")

struct Challenge: Move {
    var draft: Draft
    init(_ actor: String, heldAs label: String? = nil, _ defects: Change...) {
        draft = Draft(.challenge, actor, [.challenge: label], defects)
    }
}

struct Enrol: Move {
    var draft: Draft
    init(_ actor: String, _ defects: Change...) { draft = Draft(.enrol, actor, [:], defects) }
}

/// A signed request to whichever route the profile protects.
struct Request: Move {
    var draft: Draft
    init(_ actor: String, _ defects: Change...) { draft = Draft(.request, actor, [:], defects) }

    private init(_ draft: Draft) { self.draft = draft }

    /// A valid request to each of the protocol's own protected operations.
    static func toEachOperation(_ actor: String) -> [Request] {
        [
            RegisterGame(actor, game).draft, Register(actor, home).draft, Unregister(actor, away).draft,
            Publish(actor, to: away).draft, Publish(actor, to: away, in: game).draft,
        ].map(Request.init)
    }
}

struct RegisterGame: Move {
    var draft: Draft
    init(_ actor: String, _ credID: String, _ defects: Change...) {
        draft = Draft(.registerGame, actor, [.credID: credID], defects)
    }
}

struct Register: Move {
    var draft: Draft
    init(_ actor: String, _ address: String, in credID: String? = nil, _ defects: Change...) {
        draft = Draft(.register, actor, to: [Address(address, in: credID)], defects)
    }
    init(_ actor: String, all addresses: [Address], _ defects: Change...) {
        draft = Draft(.register, actor, to: addresses, defects)
    }
}

struct Unregister: Move {
    var draft: Draft
    init(_ actor: String, _ address: String, in credID: String? = nil) {
        self.init(actor, all: [Address(address, in: credID)])
    }
    init(_ actor: String, all addresses: [Address]) { draft = Draft(.unregister, actor, to: addresses) }
}

struct Publish: Move {
    var draft: Draft
    init(_ actor: String, to address: String, in credID: String? = nil, _ defects: Change...) {
        draft = Draft(.publish, actor, [.credID: credID], to: [Address(address)], defects)
    }
    init(_ actor: String, toAll addresses: [String], in credID: String? = nil) {
        draft = Draft(.publish, actor, [.credID: credID], to: addresses.map { Address($0) })
    }

    /// Accepted, and delivered to exactly these installs.
    func reaches(_ installs: String...) -> Step {
        expecting(.accepted) { $0.delivery = Delivery(installs, focus: .everything) }
    }

    /// Delivered to these installs, where the check is about one side of that only.
    func reaches(_ installs: String..., judging focus: Delivery.Focus) -> Step {
        expecting(.setUp) { $0.delivery = Delivery(installs, focus: focus) }
    }

    /// The check rests on this delivery, and leaves it to others to say if it goes astray.
    func reachesAsPremise(_ installs: [String], judging focus: Delivery.Focus = .scope) -> Step {
        expecting(.setUp) {
            $0.delivery = Delivery(installs, focus: focus)
            $0.isPremise = true
        }
    }
}

struct RegisterRoom: Move {
    var draft: Draft
    init(_ roomID: String, _ defects: Change...) { draft = Draft(.registerRoom, "host", [.roomID: roomID], defects) }
}

struct Connect: Move {
    var draft: Draft
    init(_ socket: String, to roomID: String, _ defects: Change...) {
        draft = Draft(.connect, socket, [.roomID: roomID], defects)
    }
}

struct Message: Move {
    var draft: Draft
    init(_ text: String = "hello", _ defects: Change...) {
        draft = Draft(.message, "sender", [.text: text], defects)
    }
}

/// The very bytes of a labelled step, again.
struct Replay: Move {
    var draft: Draft
    init(_ label: String) { draft = Draft(.replay, "", [.step: label]) }
}

/// Requests that are released together: eight alike, or those that are listed.
struct Race: Move {
    var draft = Draft(.together)
    init(_ move: (Int) -> some Move) { draft.step.steps = (1...8).map { move($0).draft.step } }

    init<Rival: Move>(_ moves: Rival...) { draft.step.steps = moves.map { $0.expecting(.setUp).withoutExpectation } }

    func hasOneWinnerAtMost() -> Step { expecting(.atMostOne) }
}

struct Send: Move {
    var draft: Draft
    init(_ socket: String, _ text: String, _ form: Change...) { draft = Draft(.send, socket, [.text: text], form) }
}

/// The next message at a socket. Alone it is a barrier; with `accepted` the check fails without it.
struct Receive: Move {
    var draft: Draft
    init(_ socket: String, _ text: String, _ form: Change...) {
        draft = Draft(.receive, socket, [.text: text], form)
    }
}

extension Step {
    static func closing(_ socket: String) -> Step { Step(.close, socket) }
    static func dropping(_ socket: String) -> Step { Step(.drop, socket) }
    static func closedByServer(_ socket: String) -> Step { Step(.awaitClose, socket) }
    static func unheard(_ text: String, by socket: String) -> Step { Step(.hearNothing, socket, [.text: text]) }
    static func waiting(_ pause: Pause) -> Step { Step(.wait, "", [.seconds: pause.rawValue]) }
    static let restarting = Step(.restart)
}

extension Change {
    static let ios14 = mint(.ios14)
    static let ios26 = mint(.ios26)
    static let ios27Beta = mint(.ios27Beta)
    static let macOS27 = mint(.macOS27)
    static let macOS27CodeHash = setting(.generation, Generation.macOS27CodeHash.rawValue)
    static let highS = mint(.highS)
    static let otherRoot = mint(.otherRoot)
    static let expiredLeaf = mint(.expiredLeaf)
    static let wrongNonce = mint(.wrongNonce)
    static let binary = opcode(2)
    static let otherSecret = set(.secret, "{other secret}")
    static let acknowledgedSecret = set(.secret, Cast.acknowledgedSecret)
    static let secretInQuery = query("secret", "{secret}")
    static let leakedBearer = header("Authorization", "Bearer {bearer}")
    static let inSandbox = set(.environment, "sandbox")

    static func counter(_ value: Int) -> Change { set(.counter, String(value)) }
    static func nonce(_ term: String) -> Change { set(.nonce, term) }
    static func timestamp(_ term: String) -> Change { set(.timestamp, term) }
    static func device(of actor: String) -> Change { set(.deviceID, "{\(actor)}") }
    static func token(of actor: String) -> Change { set(.token, "{\(actor)}") }
}
