import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Gathers what it takes to read a response. It decides nothing.
struct Observer {
    let player: Player

    private var facts: Facts { player.testbed.facts }
    private var deployment: Deployment { player.testbed.deployment }

    /// `start` is when the request left.
    func observe(_ sent: Sent, _ response: Response, _ handling: Handling, since start: Double) throws -> Observation {
        var observation = Observation(sent, response, handling)
        var seemsAccepted: Bool { observation.read(given: facts).outcome == .accepted }
        observation.lacksRoot = deployment.server?.lacksRoot == true
        if facts.habits.unheldStatuses[sent.step.action] != nil {
            observation.namesHeldAddress = player.ledger.isHeld(anyAddressOf: sent.step)
        }
        if sent.changes.detour != nil, response.reply != nil {
            observation.usualReplies = player.ledger.usualReplies[sent.route.name] ?? [:]
            if seemsAccepted { observation.decoyReply = try replyToDecoy(of: sent) }
        }
        if sent.route.effect == .publish, !seemsAccepted {
            observation.pushes = player.inbox.pushes.filter {
                $0.arrival >= start && ["", sent.mark].contains($0.mark)
            }
            observation.passesOnRefusalOfAPNs =
                response.reply.map { deployment.sink?.hasRefusedPush(of: sent, quotedIn: $0, since: start) == true }
                ?? false
        }
        if let socket = response.socket, socket.isUpgraded, !Listeners.names.contains(sent.step.actor), seemsAccepted,
            facts.doubtsEveryUpgrade || handling.doubtsSocket(sent)
        {
            let presence = try presence(of: socket, connectedBy: sent.step, isSound: handling.soundness == .sound)
            let isSettled = presence != .unknown && facts.doubtsEveryUpgrade
            if !presence.takesPart { _ = socket.awaitClose(until: Deadline(in: isSettled ? 0 : facts.config.grace)) }
            observation.presence = presence
            observation.closeCode = socket.closeCode
        }
        return observation
    }

    private func replyToDecoy(of sent: Sent) throws -> HTTPResponse? {
        guard let decoy = try sent.composer.decoy() else { return nil }
        deployment.pacer.wait()
        let reply = try? deployment.client.send(
            decoy.serialized(), method: decoy.method, to: sent.request.url, reusing: false,
            until: Deadline(in: player.timeout))
        if reply?.status == 429 { throw deployment.pacer.noteThrottling(reply, quoted: "429", on: sent.route.name) }
        return reply
    }

    private func presence(of socket: RoomSocket, connectedBy connect: Step, isSound: Bool) throws -> Presence {
        guard connect.action == .connect, let scope = connect.scope else { return .unknown }
        var listeners = Listeners(player: player)
        listeners.sparesRoles = isSound || connect.changes.isEmpty && connect.values[.secret] == nil
        let suspect = Listeners.Suspect(socket: socket, connect: connect)
        guard facts.reach.allowsWrites, player.ledger.secrets[scope] != nil || !facts.profile.has(.registerRoom) else {
            guard facts.refusedSockets == .leftOpen else { return .unknown }
            // No valid socket can join a room that nobody registered. If this caller is in it, so are its likes.
            let twin = Step(.connect, "", connect.values.keeping(.roomID, .secret, .role)).applying(connect.changes)
            let seen = try listeners.presence(of: suspect, among: twin)
            return seen == .unknown ? .absent : seen
        }
        let seen = try listeners.presence(of: suspect, in: scope.term)
        // Its check may only be slower than the listeners' were.
        guard seen == .absent, !socket.awaitClose(until: Deadline(in: min(0.2, facts.config.grace))) else {
            return seen
        }
        return try listeners.presence(of: suspect, in: scope.term)
    }
}
