import AttestApple
import AttestCoding
import AttestMint
import AttestNet
import AttestScenario
import AttestSystem

/// Stands in for Apple during a run, and gives each push to the play that it belongs to.
///
/// Such a push is answered as its scenario says, even if APNs would refuse it: the checks of its form say so, and the
/// others can still be decided. Any other request is answered as Apple would.
package final class Sink: Sendable {
    package static let environments = StandIn.environments
    /// A server may have this many workers, each with a JWT and connections of its own (D3, D10).
    private static let workerLimit = 64

    private struct State {
        /// By the tag that starts a play's marks, and by its tokens.
        var inboxes: [String: Locked<Inbox.State>] = [:]
        var providerTokens = ProviderTokenTally()
        var hasSeenHTTP1 = false
        /// The latest pushes of no play that APNs would refuse, each with the reason.
        var refusedStrays: [(visit: Visit, error: APNsError)] = []
        /// The first. Checks send broken receipts on purpose, so it counts only until a request has been granted.
        var receiptObjection: ReceiptService.Objection?
        var hasRefreshedReceipt = false
    }

    package let account: DeveloperAccount
    let standIn: StandIn
    private let state = Locked(State())

    init(_ config: Config, keys: Keys, ports: [Int], upstreams: Upstreams?) throws {
        account = keys.account(config)
        let receipts = ReceiptService(account: account, authority: keys.authority, metric: config.riskMetric)
        let namesEnvironment = config.profile.namesEnvironment
        standIn = try StandIn(
            host: config.sinkListen, ports: ports, names: [config.sinkName], authority: TLSAuthority(keys.authority),
            upstreams: upstreams
        ) { [account, state] visit in
            guard visit.isForReceipt else {
                let environment = namesEnvironment ? visit.environment : PushTarget.unnamedEnvironment
                return Self.receive(visit, in: environment, for: account, state)
            }
            let (reply, objection) = receipts.answer(visit)
            state.with {
                $0.hasRefreshedReceipt = $0.hasRefreshedReceipt || objection == nil
                $0.receiptObjection = $0.hasRefreshedReceipt ? nil : $0.receiptObjection ?? objection
            }
            return .reply(reply)
        }
    }

    package var providerTokens: ProviderTokenTally { state.with(\.providerTokens) }
    package var openConnections: Int { standIn.traffic.openConnections }
    var lastNewProviderToken: Deadline? { state.with(\.providerTokens.lastNew) }

    /// What is wrong under D3, given how many different JWTs have come in a time that allows one to each worker.
    package func complaint(ofProviderTokens count: Int) -> String? {
        providerTokens.renewalComplaint ?? (count > Self.workerLimit ? "over \(Self.workerLimit) different JWTs" : nil)
    }

    /// What is wrong under D10.
    package static func complaint(ofConnections open: Int, toHosts hosts: Int) -> String? {
        open > hosts * workerLimit ? "\(open) connections still open" : nil
    }

    /// What a report says of how the server spoke to Apple.
    var remarks: [String] {
        let http1 =
            "Pushes reached the sink in HTTP/1.1. APNs speaks only HTTP/2, so they arrive only where the platform "
            + "upgrades them on their way out, as Cloudflare's does. Node's own fetch does not."
        let refusal = state.with(\.receiptObjection).map {
            "The sink refused the server's request for a receipt with \($0.status) \($0.reason), since \($0.detail ?? "it was told to")."
        }
        return [state.with(\.hasSeenHTTP1) ? http1 : nil, refusal].compactMap { $0 }
    }

    func route(_ key: String, to inbox: Locked<Inbox.State>) { state.with { $0.inboxes[key] = inbox } }

    func forget(_ inbox: Locked<Inbox.State>, under keys: [String]) {
        state.with { state in
            for key in keys where state.inboxes[key] === inbox { state.inboxes[key] = nil }
        }
    }

    /// Whether the reply to a publish passes on that APNs refused its push, as it does one to a malformed token.
    func hasRefusedPush(of sent: Sent, quotedIn reply: HTTPResponse, since start: Double) -> Bool {
        state.with(\.refusedStrays).contains { visit, error in
            let isItsPush = !sent.mark.isEmpty && visit.request.body.text.contains(sent.mark)
            return visit.arrival >= start && (isItsPush || reply.body.text.contains(error.rawValue))
        }
    }

    private static func receive(
        _ visit: Visit, in environment: String, for account: DeveloperAccount, _ state: Locked<State>
    ) -> Reaction {
        let token = visit.request.method == "POST" ? visit.request.deviceToken : nil
        let push = Push(
            target: PushTarget(environment: environment, token: token ?? ""), visit: visit,
            json: try? JSON(parsing: visit.request.body), token: account.token(bearing: visit))
        let inbox: Locked<Inbox.State>? = state.with { state in
            guard let token else { return nil }
            state.providerTokens.note(visit)
            state.hasSeenHTTP1 = state.hasSeenHTTP1 || !visit.isHTTP2
            return state.inboxes[String(push.json?["payload"]?.string?.prefix(12) ?? "")] ?? state.inboxes[token]
        }
        if let cue = inbox?.with({ $0.receive(push) }) {
            if cue.answer.status == 403 { state.with { $0.providerTokens.allowRenewal() } }
            return cue.reaction(to: visit)
        }
        let error = visit.objection(for: account)?.error
        if let error { state.with { $0.refusedStrays = $0.refusedStrays.suffix(63) + [(visit, error)] } }
        return PushScript<String>.Cue(error.map { .error($0) } ?? .success).reaction(to: visit)
    }
}
