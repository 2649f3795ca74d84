import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

/// A request, and what came of it.
package final class Exchange {
    package let sent: Sent
    package internal(set) var outcome: Outcome
    package internal(set) var reply: HTTPResponse?
    package internal(set) var failure: NetError?
    /// What was read from an acceptance: its captures and its grants.
    package internal(set) var captures: [String: Bytes] = [:]
    /// The grants that a refusal held.
    var grantedAnyway: [String: Bytes] = [:]
    /// The connection of a connect that was not accepted, and of any other until the socket ledger has it.
    var socket: RoomSocket?
    /// What became of an upgraded socket, where the 101 alone did not decide.
    var aftermath: String?
    /// Whether it counts as accepted though the server said that nobody holds its address.
    var foundNobody = false
    /// Whether it counts as accepted because its push came, whatever the server then said or left unsaid.
    var wasShownByPush = false
    /// Whether it counts as refused because its 2xx seems to be another handler's.
    var wasMasked = false

    let stage: Stage
    /// It is first used once the reply has been read, so that it knows what that granted.
    private(set) lazy var censor = Censor(secrets)

    init(_ sent: Sent, outcome: Outcome, stage: Stage) {
        self.sent = sent
        self.outcome = outcome
        self.stage = stage
    }

    /// Those that its reply sets or deletes.
    var newCookies: CookieJar {
        reply.map { CookieJar(of: $0, to: sent.request.http.path, at: sent.request.url) } ?? CookieJar()
    }

    /// What was sent, or else what the server chose for a room or a game.
    package func value(_ field: Field) -> Bytes? {
        sent.route.assigns(field) ? captures[field.rawValue] : sent[field]
    }

    /// The device that a registration, or a relay's publish, names.
    package var target: PushTarget {
        let named = stage.config.profile.namesEnvironment ? value(.environment)?.text : nil
        return PushTarget(
            environment: named ?? stage.calibration.with(\.soleEnvironment), token: value(.token)?.text ?? "")
    }

    /// Whether it got another 4xx than this. A server that refuses by other means has no status to get right.
    package func isRefused(otherwiseThanBy status: Int) -> Bool {
        reply.map { $0.status / 100 == 4 && $0.status != status } == true
    }

    /// Whether the reply must say how many devices a publish has reached.
    package var countsRecipients: Bool {
        outcome == .accepted && !foundNobody && !wasShownByPush
            && sent.route.template.capturedNames.contains("recipients")
    }

    package var recipients: Int? { captures["recipients"].flatMap { Int($0.text) } }

    /// Whether the server gave no answer at all.
    package var lostContact: Bool { reply == nil && outcome == .crashed }

    /// Whether all of the reply is there, as plain text.
    package var isReadable: Bool { reply?.breakage == nil && compression == nil }

    /// For an upgrade without the right `Sec-WebSocket-Accept`, the right one.
    package var missingAcceptValue: String? {
        let right = Frame.acceptValue(forKey: sent.request.http.headers["Sec-WebSocket-Key"] ?? "")
        return reply?.headers["Sec-WebSocket-Accept"] == right ? nil : right
    }

    /// For an upgrade: whatever else a strict client would fail the connection for.
    package var handshakeFlaw: String? { reply?.flaw(asUpgradeOf: sent.request.http) }

    /// The coding of a body that is compressed, though that was not asked for.
    package var compression: String? {
        guard let reply, !reply.body.isEmpty, let coding = reply.headers["Content-Encoding"] else { return nil }
        return coding.lowercased() == "identity" ? nil : coding
    }
}
