import AttestProfile
import AttestScenario
import AttestSystem

// A 101 need not be an admission: many rooms check a caller after the upgrade, and then close or ignore its socket.

extension Player {
    /// Replaces the outcome of an upgraded connect by what its socket can do. `step` is the scenario's.
    func settleAdmission(of exchange: Exchange, in step: Step) throws {
        guard exchange.outcome == .accepted, let socket = exchange.socket, socket.isUpgraded,
            !Witness.listeners.contains(step.actor)
        else { return }
        // Where no valid socket may join, nothing has shown how the server refuses, so it may be in any way.
        let habit = stage.target.allowsWrites ? stage.calibration.with(\.refusedSockets) : .leftOpen
        let isDoubted = habit != nil || profile.upgradesBeforeChecking
        guard isDoubted || step.expectation?.verdict.isWitnessed == true else { return }

        var presence = try presence(of: exchange, socket, mayBeIgnored: habit == .leftOpen)
        // That is no admission. The witness of the refusal finds the leak.
        if presence == .readsHistory { presence = .absent }
        if let offence = presence.offence {
            exchange.aftermath = socket.closeCode.map { "a close with code \($0), and yet \(offence)" } ?? offence
        } else if socket.awaitClose(until: Deadline(in: presence == .absent && isDoubted ? 0 : stage.config.grace)) {
            exchange.outcome = profile.outcome(ofClose: socket.closeCode ?? 0)
            exchange.aftermath = "a close with code \(socket.closeCode ?? 0)"
        } else if isDoubted, presence == .absent || exchange.sent.step.changes.has(framing: .noFirstMessage) {
            exchange.outcome = .refused
            exchange.aftermath = "it neither heard the room nor was heard in it"
        }
    }

    private func presence(of exchange: Exchange, _ socket: RoomSocket, mayBeIgnored: Bool) throws -> Presence {
        let connect = exchange.sent.step
        guard let scope = connect.scope else { return .unknown }
        guard stage.target.allowsWrites, acknowledged[scope] != nil || !profile.has(.registerRoom) else {
            guard mayBeIgnored else { return .unknown }
            // No valid socket can join a room that nobody registered. If this caller is in it, so are its likes.
            var twin = connect.withoutExpectation
            twin.label = nil
            twin.values = connect.values.keeping(.roomID, .secret)
            let seen = try presence(of: exchange, among: twin)
            return seen == .unknown ? .absent : seen
        }
        let seen = try presence(of: exchange, in: scope.term)
        // Its check may only be slower than the listeners' were.
        guard seen == .absent, !socket.awaitClose(until: Deadline(in: min(0.2, stage.config.grace))) else {
            return seen
        }
        return try presence(of: exchange, in: scope.term)
    }
}
