import AttestSystem

/// A play's publishes, each with the pushes of its own that reach the sink.
package struct PushLedger: Sendable {
    /// A publish, and the pushes that belong to it.
    package struct Account: Sendable {
        fileprivate(set) var publication: Publication
        package fileprivate(set) var pushes: [Push] = []

        /// Whether one of its pushes met trouble, which may have cost or repeated the others that were in flight (D8).
        var metTrouble: Bool { pushes.contains { $0.answer.isTrouble && !$0.hasExpiredToken } }

        package var missing: [PushTarget] {
            metTrouble ? [] : publication.required.filter { !reached($0) }.sorted { $0.token < $1.token }
        }

        /// Says that a target was not reached.
        package func loss(of target: PushTarget) -> String {
            let wasRefused = pushes.contains { $0.target == target && $0.hasExpiredToken }
            return wasRefused ? "a push to \(target) whose JWT still has the expired iat" : "no push to \(target)"
        }

        package var strays: [Push] { pushes.filter { !publication.allowed.contains($0.target) } }

        /// A target that got a push again after APNs had taken it. A retry after an error is left open.
        package var duplicate: PushTarget? {
            guard !publication.isPerAddress, !metTrouble else { return nil }
            var done = Set<PushTarget>()
            return pushes.first { push in
                let atHost = PushTarget(environment: push.visit.environment, token: push.target.token)
                defer { if !push.mayBeRetried { done.insert(atHost) } }
                return done.contains(atHost)
            }?.target
        }

        fileprivate func reached(_ target: PushTarget) -> Bool {
            pushes.contains { $0.target == target && !$0.hasExpiredToken }
        }
    }

    package let inbox: Inbox
    let testbed: Testbed
    let seesPushes: Bool
    private var blank: [Account] = []
    /// The marks of publishes that were sent together, and are yet to be added.
    private var announced = Set<String>()

    init(inbox: Inbox, testbed: Testbed, seesPushes: Bool) {
        self.inbox = inbox
        self.testbed = testbed
        self.seesPushes = seesPushes
    }

    /// Whether anything is demanded of any publish.
    var isJudged: Bool { blank.contains { $0.publication.focus != nil } }

    /// Keeps the pushes of these requests from being taken for an earlier one's.
    package mutating func announce(_ exchanges: [Exchange]) {
        // Other requests have an empty mark, as has the push of a publish with a payload of its own.
        announced = Set(exchanges.map(\.sent.mark)).subtracting([""])
    }

    /// For a refused publish. Its judge's own demand, if it has one, says that already.
    mutating func forbidPushes(of exchange: Exchange, blaming blame: Blame) {
        guard let index = blank.lastIndex(where: { $0.publication.mark == exchange.sent.mark }),
            blank[index].publication.focus == nil
        else { return }
        blank[index].publication.focus = .scope
        blank[index].publication.blame = blame
    }

    package mutating func add(_ publication: Publication) {
        announced.remove(publication.mark)
        blank.append(Account(publication: publication))
    }

    /// Whether any of the last `count` publishes must bring a push.
    package func expectsPushes(ofLast count: Int) -> Bool {
        blank.suffix(count).contains { !$0.publication.required.isEmpty }
    }

    /// Waits until every push of the last `count` publishes has come, or something has come in its place.
    package func awaitLast(_ count: Int = 1, until deadline: Deadline) {
        guard seesPushes, expectsPushes(ofLast: count) else { return }
        inbox.wait(until: deadline) { pushes in
            accounts(of: pushes).suffix(count).allSatisfy { $0.missing.count <= $0.strays.count }
        }
        // A push that is sent before the server has heard of the trouble is in flight too.
        if inbox.hasMetTrouble, accounts.last?.metTrouble == true { Deadline(in: 0.25).sleep() }
    }

    var isSilentAfterTrouble: Bool {
        seesPushes && !blank.isEmpty && inbox.hasMetTrouble && accounts.last?.missing.isEmpty == false
    }

    /// Each publish with the pushes that have come so far.
    package var accounts: [Account] { accounts(of: inbox.pushes) }

    private func accounts(of pushes: [Push]) -> [Account] {
        var accounts = blank
        for push in pushes where !accounts.isEmpty && !announced.contains(push.mark) {
            accounts[Self.owner(of: push, among: accounts)].pushes.append(push)
        }
        return accounts
    }

    /// Pushes are unordered, so each is matched by its mark. One without a mark goes to a publish that still lacks it.
    private static func owner(of push: Push, among accounts: [Account]) -> Int {
        let marked = accounts.indices.filter { accounts[$0].publication.mark == push.mark }
        if marked.count == 1 { return marked[0] }
        let unmarked = accounts.indices.filter { !accounts[$0].publication.isMarked }
        let alike = unmarked.filter { accounts[$0].publication.hasContent(of: push) }
        let tiers = marked.isEmpty ? [alike, unmarked, Array(accounts.indices)] : [marked]
        let waiting = tiers.map { tier in
            let open = tier.filter { !accounts[$0].reached(push.target) }
            return open.first { accounts[$0].publication.required.contains(push.target) }
                ?? open.first { accounts[$0].publication.allowed.contains(push.target) }
        }
        // A retry belongs with the push that APNs did not take, and not with a later publish of other content.
        let retried = tiers[0].last { accounts[$0].pushes.last { $0.target == push.target }?.mayBeRetried == true }
        let choices = [waiting[0], retried] + waiting + tiers.map(\.last)
        return choices.compactMap { $0 }[0]
    }
}
