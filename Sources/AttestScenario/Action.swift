import AttestCoding

/// What a step does.
package enum Action: Hashable, Sendable, CustomStringConvertible {
    // The operations, which a profile maps to its wire.
    case challenge, enrol, request, registerGame, register, unregister, publish, registerRoom, connect, message
    /// One of the profile's own `routes`.
    case route(String)
    /// One of a profile's own set-up requests, such as a login. Only the player makes these.
    case setUp
    /// Sends the bytes of a labelled step again.
    case replay
    /// Releases its steps' requests at one moment.
    case together
    // Sockets.
    case send, receive, awaitClose, hearNothing, close, drop
    // The world around the server.
    case wait, restart, answerPush

    /// The operations that carry an assertion, unless the profile says otherwise.
    package static let protected: [Action] = [.request, .registerGame, .register, .unregister, .publish]
    package static let operations: [Action] = [.challenge, .enrol] + protected + [.registerRoom, .connect, .message]
    private static let others: [Action] = [
        .setUp, .replay, .together, .send, .receive, .awaitClose, .hearNothing, .close, .drop, .wait, .restart,
        .answerPush,
    ]

    /// Reads the form that `description` writes.
    package init(_ text: String) throws {
        let all = Self.operations + Self.others
        if case ("route", let name?) = text.cut(at: ":") {
            self = .route(name)
        } else if let known = all.first(where: { $0.description == text }) {
            self = known
        } else {
            throw InputError.unknown("action", text, among: all.map(\.description) + ["route:NAME"])
        }
    }

    /// Its name in files and in the fuzzer's signatures.
    package var description: String {
        switch self {
        case .challenge: "challenge"
        case .enrol: "enrol"
        case .request: "request"
        case .registerGame: "registerGame"
        case .register: "register"
        case .unregister: "unregister"
        case .publish: "publish"
        case .registerRoom: "registerRoom"
        case .connect: "connect"
        case .message: "message"
        case .route(let name): "route:" + name
        case .setUp: "setUp"
        case .replay: "replay"
        case .together: "together"
        case .send: "send"
        case .receive: "receive"
        case .awaitClose: "awaitClose"
        case .hearNothing: "hearNothing"
        case .close: "close"
        case .drop: "drop"
        case .wait: "wait"
        case .restart: "restart"
        case .answerPush: "answerPush"
        }
    }

    package var isProtected: Bool { Self.protected.contains(self) }

    package var isOwnRoute: Bool { if case .route = self { true } else { false } }

    package var isRequest: Bool {
        switch self {
        case .challenge, .enrol, .request, .registerGame, .register, .unregister, .publish: true
        case .registerRoom, .connect, .message, .route: true
        default: false
        }
    }

    package var sendsRequests: Bool { isRequest || self == .replay || self == .together }

    /// The values that this request has, beside those that every request has.
    package var inputs: [Field] {
        switch self {
        case .registerGame: [.credID, .secret]
        case .register, .request: [.token, .environment, .addresses, .address, .credID]
        case .unregister: [.addresses, .address, .credID, .token, .environment]
        case .publish: [.credID, .secret, .kind, .payload, .addresses, .address, .token, .environment]
        case .registerRoom: [.roomID, .secret]
        case .connect: [.roomID, .secret, .authorID]
        case .message: [.text, .key]
        case .send: [.text, .roomID, .authorID]
        case .route: [.roomID, .credID, .secret, .authorID]
        default: []
        }
    }
}
