import AttestCoding
import AttestNet

// A handler that sets an error status, and then goes on, sends a forger all that it would send a user.
extension Witness {
    /// The first refusal that holds its route's data, with words for that data.
    func refusalWithData() -> (refusal: Refusal, data: String)? {
        strangers.lazy.compactMap { refusal in self.data(in: refusal.exchange).map { (refusal, $0) } }.first
    }

    /// A route's data is what its accepted reply holds, and the refusals of other routes do not. A refusal has it if
    /// it has most of that, and some of it is more than a flag, a time, or an echo of the request.
    private func data(in refusal: Exchange) -> String? {
        let route = refusal.sent.route.name
        guard let reply = refusal.reply, refusal.grantedAnyway.isEmpty, !refusal.basis.isCatchAll,
            let accepted = ledger.usualReplies[route]?[.accepted]
        else { return nil }
        func isTelling(_ value: Bytes, least: Int) -> Bool {
            value.count >= least && refusal.sent.request.bytes.find(value) == nil
        }
        let envelope = Set(facts.habits.refusalMembers.filter { $0.key != route }.values.joined())
        let members = ReplyShape.Reply(accepted).members
        guard !members.isEmpty else {
            let isWhole = isTelling(accepted.body, least: 24) && reply.body.find(accepted.body) != nil
            return isWhole ? "all that an accepted reply does" : nil
        }
        let own = members.filter { !envelope.contains($0.path) }
        let refused = ReplyShape.Reply(reply)
        let shared = own.filter { refused[$0.path] == $0.value }
        let telling = shared.filter { path, value in
            !["time", "date"].contains(where: path.lowercased().contains)
                && isTelling(value.string?.bytes ?? value.compact, least: 6)
        }
        return 2 * shared.count > own.count && !telling.isEmpty ? "the route's \(telling.map(\.path).listed())" : nil
    }
}
