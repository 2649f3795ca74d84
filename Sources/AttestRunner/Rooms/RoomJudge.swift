import AttestCoding
import AttestNet
import AttestRules
import AttestScenario
import AttestSystem

/// Holds what a socket hears against what it must hear (R9, and L1 to L4), for checks and the model alike.
package struct RoomJudge {
    private let player: Player
    /// The step that a failure is reported with.
    private let step: Step

    package init(_ player: Player, after step: Step) {
        self.player = player
        self.step = step
    }

    private var sockets: SocketLedger { player.sockets }

    package func requireAcceptValue(_ exchange: Exchange) throws {
        let right = Frame.acceptValue(forKey: exchange.sent.request.http.headers["Sec-WebSocket-Key"] ?? "")
        guard case let given = exchange.reply?.headers["Sec-WebSocket-Accept"], given != right else { return }
        let evidence = exchange.evidence(of: step, expected: "Sec-WebSocket-Accept: \(right)", got: given ?? "none")
        throw Failure(.l4, .wrongAcceptance, step, cause: "accept-value", defect: .acceptValue, evidence: evidence)
    }

    /// Whatever else a strict client would fail the connection for.
    package func requireValidUpgrade(_ exchange: Exchange) throws {
        guard let flaw = exchange.reply?.flaw(asUpgradeOf: exchange.sent.request.http) else { return }
        let evidence = exchange.evidence(of: step, expected: "a 101 as RFC 6455 has it", got: flaw)
        throw Failure(
            .l4, .wrongAcceptance, step, cause: "invalid-101", defect: .invalidUpgradeReply, evidence: evidence)
    }

    /// `rule` is the one that its loss would break. With `isStrict`, each frame must be one that a browser takes.
    package func expect(_ wanted: Frame, at socket: String, rule: Rule, isStrict: Bool, within seconds: Double? = nil)
        throws
    {
        let arrival = sockets.next(at: socket, wanted: wanted, until: Deadline(in: seconds ?? player.timeout))
        if isStrict, let flaw = sockets.flaw(at: socket) {
            throw failure(
                .l4, .wrongDelivery, "invalid-frame", .invalidServerFrame,
                "frames that RFC 6455 allows a server to send", flaw)
        }
        guard case .message(let frame) = arrival else {
            if !wanted.isControl, !player.profile.keeps(.verbatimRooms),
                let complaint = sockets.complaint(in: sockets.room(of: socket))
            {
                throw Ending.skipped(
                    Skip(reason: "the room held a message back, and sent \(complaint)", bearing: .assumption))
            }
            var loss = failure(
                rule, .missingMessage, "missing-message",
                wanted.isControl ? .pingFrame : rule == .l1 ? .severalPeers : nil, "\(wanted.summary) at \(socket)",
                arrival)
            if case .closed = arrival { loss.lostContact = true }
            throw loss
        }
        guard frame != wanted else { return }
        let isForeign = sockets.origin(of: frame).map { $0 != sockets.room(of: socket) } == true
        let broken: Rule = ["ping", "pong"].contains(frame.payload.text) ? .l2 : isForeign ? .r9 : .l1
        throw failure(
            broken, .wrongDelivery, "stray-message", broken == .r9 ? .otherRoom : nil,
            "\(wanted.summary) next at \(socket)", arrival)
    }

    /// `offence` names what the socket did to deserve it.
    package func expectClose(of socket: String, for offence: String? = nil, isTooLarge: Bool = false) throws {
        let arrival = sockets.next(at: socket, wanted: nil, until: Deadline(in: player.timeout))
        if case .closed = arrival { return }
        throw failure(
            .l4, .wrongAcceptance, offence, isTooLarge ? .messageTooLarge : .invalidFrame,
            "the server to close \(socket)'s socket", arrival)
    }

    package func requireUnheard(by refusedCaller: String) throws {
        guard sockets.hasOverheard(refusedCaller) else { return }
        throw failure(
            .r9, .leak, "refused-caller", .refusedCaller, "nothing for the refused caller", "the room's message")
    }

    /// For a socket whose credential was revoked, or one that such a socket spoke to.
    package func require(_ message: Frame, unheardBy socket: String) throws {
        guard sockets[socket]?.hasReceived(anyOf: [message.payload], waiting: 0.02) == true else { return }
        throw failure(
            .k8, .leak, "after-logout", .socketAfterLogout, "nothing to or from a socket that has logged out",
            "the message, at \(socket)")
    }

    /// After a message that names another author than its socket's. The room may drop it, or name the true one.
    package func requireTrueAuthor() throws {
        guard step.action == .send, let claimed = step.values[.authorID], let connect = sockets.connect(of: step.actor)
        else { return }
        let text = Speaker(for: player).message(of: step).payload
        let names = [claimed, connect.values[.authorID] ?? "{author \(step.actor)}"].map {
            player.terms.cast.expand($0, as: player.profile.shapes[.authorID] ?? .identifier)
        }
        let deadline = Deadline(in: min(player.timeout, max(0.3, player.testbed.config.grace)))
        for peer in sockets.peers(of: step.actor) {
            guard let frame = sockets[peer]?.awaitFrame(holding: text, until: deadline),
                frame.payload.find(names[0]) != nil, frame.payload.find(names[1]) == nil
            else { continue }
            throw failure(
                .r10, .wrongAcceptance, "other-author", .otherAuthor, "the true author, or no message",
                "the message under the other's name")
        }
    }

    private func failure(
        _ rule: Rule, _ breach: Breach, _ cause: String?, _ defect: Defect?, _ expected: String, _ got: Any
    ) -> Failure {
        let evidence = CheckResult.Evidence(sent: step.words, expected: expected, got: "\(got)")
        return Failure(rule, breach, step, cause: cause, defect: defect, evidence: evidence)
    }
}
