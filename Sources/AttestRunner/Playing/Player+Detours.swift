import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

// A 200 for another spelling of a path may be a catch-all's, or another route's. It counts as an acceptance only if it
// looks like the route's own, and a path that does not exist gets another answer.

extension Player {
    struct Answer: Hashable {
        let route: String
        let outcome: Outcome
    }

    func settleDetour(of exchange: Exchange) throws {
        guard let reply = exchange.reply else { return }
        guard exchange.sent.changes.detour != nil else {
            usualReplies[Answer(route: exchange.sent.route.name, outcome: exchange.outcome)] = reply
            return
        }
        guard exchange.outcome == .accepted, try !isFromHandler(reply, to: exchange.sent) else { return }
        exchange.outcome = .refused
        exchange.wasMasked = true
    }

    private func isFromHandler(_ reply: HTTPResponse, to sent: Sent) throws -> Bool {
        func usual(_ outcome: Outcome) -> HTTPResponse? {
            usualReplies[Answer(route: sent.route.name, outcome: outcome)]
        }
        guard usual(.accepted).map(reply.resembles) != false else { return false }
        // A refusal that shows only in its body cannot be seen in the reply to a HEAD.
        if sent.changes.detour == .head, usual(.refused)?.status == reply.status { return false }
        guard let decoy = try sent.composer.decoy() else { return true }
        stage.pacer.wait()
        let answer = try? stage.client.send(
            decoy.serialized(), method: decoy.method, to: sent.request.url, reusing: false, until: Deadline(in: timeout)
        )
        if answer?.status == 429 { throw stage.pacer.noteThrottling(answer, quoted: "429", on: sent.route.name) }
        return answer.map(reply.resembles) != true
    }
}

extension HTTPResponse {
    /// Whether one handler could have written both. Without its guard, a handler may leave a member out.
    fileprivate func resembles(_ other: HTTPResponse) -> Bool {
        let mediaTypes = [self, other].map { $0.headers["Content-Type"]?.cut(at: ";").head }
        let keys = [self, other].map { Set((try? JSON(parsing: $0.body))?.members?.map(\.key) ?? []) }
        return status == other.status && mediaTypes[0] == mediaTypes[1]
            && (keys.contains([]) || !keys[0].isDisjoint(with: keys[1]))
    }
}
