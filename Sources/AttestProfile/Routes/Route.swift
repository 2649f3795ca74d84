import AttestCoding
import AttestScenario

/// What a server must check before it serves a request. A route's guards are inferred from what its template uses.
package enum Guard: Hashable, Sendable {
    case attestation, assertion
    /// It answers a challenge that is fetched for it.
    case challenge
    case mac
    /// It sends the secret of its room or game, or keys its MAC with that.
    case secret
    /// Each counts only beside an assertion or a MAC.
    case timestamp, nonce
    /// A grant or a fixed credential, by its name.
    case credential(String)
}

/// What an accepted request changes, where the protocol says.
package enum Effect: Hashable, Sendable {
    case enrol, hold, release, publish, join
    case claimSecret(Scope.Kind)
}

/// One request of a profile: an operation, one of its `routes`, or a part of its set-up.
///
/// Only the profile's own initialiser changes it, before anything else can see it.
package final class Route: @unchecked Sendable {
    /// Its key in the profile, which reports use.
    package let name: String
    package let action: Action
    package let template: RequestTemplate
    /// What the device signs for it. An enrolment may have both.
    let attestation: ProofTemplate?
    let assertion: ProofTemplate?
    /// The request that fetches its challenge.
    package internal(set) var challenge: Route?
    /// Set in each of a room's two connects.
    package let role: String?
    /// Whether it asks for a WebSocket.
    package let opensSocket: Bool
    /// Whether it is a connect whose socket is in no room.
    package internal(set) var isRoomless = false
    package let usage = Usage()
    package internal(set) var guards: [Guard] = []
    /// Whether it is a publish that names its device, where nothing is registered.
    package internal(set) var namesDevice = false
    /// What it needs from the replies to other requests.
    package internal(set) var needs: [Grant] = []

    init(
        _ name: String, _ action: Action, _ template: RequestTemplate, attestation: ProofTemplate? = nil,
        assertion: ProofTemplate? = nil, challenge: Route? = nil, role: String? = nil
    ) {
        self.name = role.map { "\(name).\($0)" } ?? name
        self.action = action
        self.template = template
        self.attestation = attestation
        self.assertion = attestation == nil ? assertion : assertion?.besideAttestation
        self.challenge = challenge
        self.role = role
        opensSocket = action == .connect || template.asksForSocket
    }

    package var effect: Effect? {
        switch action {
        case .enrol: .enrol
        case .registerGame: .claimSecret(.game)
        case .registerRoom: .claimSecret(.room)
        case .register: .hold
        case .unregister: .release
        case .publish: .publish
        case .connect: .join
        default: nil
        }
    }

    /// Whether it tells the server where a device's pushes go.
    package var givesTarget: Bool { effect == .hold || namesDevice }

    /// Whether a valid request may change anything but a challenge.
    package var writes: Bool { effect != nil || (action != .challenge && !["GET", "HEAD"].contains(template.method)) }

    /// Whether it carries the assertion of a key that has enrolled.
    package var isSigned: Bool { assertion != nil && attestation == nil }

    /// Whether it carries an attestation or an assertion.
    package var hasProof: Bool { attestation != nil || assertion != nil }

    /// What `clientData`, or a name like it, stands for here.
    func proofDefinition(of name: String) -> Template? {
        attestation?.definition(of: name) ?? assertion?.definition(of: name)
    }

    /// Whether its challenge is fetched for its own method, path or body.
    package var isAnnounced: Bool { challenge?.usage.names.contains { Self.announced[$0] != nil } == true }

    /// The names by which the request for a challenge knows the request that it is for.
    static let announced: [String: Field] = ["forMethod": .method, "forPath": .path, "forBody": .body]

    package func has(_ wanted: Guard) -> Bool { guards.contains(wanted) }

    /// By its assertion or attestation, or by its MAC.
    package func signs(_ field: Field) -> Bool { signs(name: field.rawValue) }

    package func signs(name: String) -> Bool { usage.signed.contains(name) || usage.authenticated.contains(name) }

    /// Anything that the reply to its challenge's request gave counts as the challenge.
    package var signsChallenge: Bool { challenge?.template.capturedNames.contains(where: signs(name:)) == true }

    /// Whether it sends or signs anything that the reply to its challenge's request gave.
    var usesChallenge: Bool {
        challenge.map { ($0.template.capturedNames + $0.givenNames).contains(where: usage.names.contains) } == true
    }

    /// Whether the object that this capture names is gone once the route has been served.
    package func removes(_ grant: Grant) -> Bool { template.method == "DELETE" && !grant.isCredential }

    /// The names of the credentials that guard it.
    package var credentials: [String] {
        guards.compactMap { if case .credential(let name) = $0 { name } else { nil } }
    }

    /// The kind of scope that each of its requests names. A publish, which need not name a game, has none.
    package var scope: Scope.Kind? {
        switch action {
        case .registerRoom, .connect: isRoomless ? nil : .room
        case .registerGame: .game
        case .route: [Scope.Kind.room, .game].first { usage.names.contains($0.field.rawValue) }
        default: nil
        }
    }

    /// Whether the server chooses this address, or this ID or secret of a room or a game, and gives it in its reply.
    package func assigns(_ field: Field) -> Bool {
        let isAssignable =
            switch effect {
            case .claimSecret(let kind): field == kind.field || field == .secret
            case .hold: field == .address
            default: false
            }
        return isAssignable && template.capturedNames.contains(field.rawValue)
    }

    /// Whether `hmac(…)` in its template is the MAC that the server checks. No step can forge a login or a message.
    var mayHaveMAC: Bool { action.isRequest }

    /// A valid request, in the room or game with this term if it needs one.
    package func plainStep(by actor: String, in term: String? = nil) -> Step {
        var step = Step(action, actor)
        step.values[.role] = role
        if let scope { step.values[scope.field] = term ?? "{\(scope.rawValue)}" }
        switch effect {
        case .hold: step.addresses = [Address("{own address}")]
        case .release, .publish: step.addresses = [Address("{unheld address}")]
        default: break
        }
        return step
    }
}

/// A value that one reply gives, and that other requests use.
package struct Grant: Sendable {
    package let name: String
    /// The request that implied set-up makes for it. Others may grant it too, as a refresh does.
    package let source: Route

    /// False for a route's capture, such as the ID of what it made.
    package var isCredential: Bool { source.template.grantedNames.contains(name) }

    /// Whether it comes with an address that the server chose, and so is that address's.
    package var belongsToAddress: Bool { isCredential && source.assigns(.address) }

    package var isOnce: Bool { source.template.singleUses[name] != nil }

    /// Whether both come from the same place in the same endpoint's reply, so that they are one kind of credential.
    package func isReadLike(_ other: Grant) -> Bool {
        let origins = [self, other].map { grant in
            let place = grant.source.template.place
            return [JSON.string(grant.source.template.method), place["path"]?.json, place["grants"]?[grant.name]?.json]
        }
        return origins[0] == origins[1]
    }

    /// Whether this one is granted, at whatever remove, to the holder of a lasting credential.
    package func isObtained(with other: Grant) -> Bool {
        other.isCredential && !other.isOnce
            && source.needs.contains { $0.name == other.name || $0.isObtained(with: other) }
    }
}
