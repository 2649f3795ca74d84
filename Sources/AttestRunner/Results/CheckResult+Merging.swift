import AttestCoding

extension CheckResult {
    private static let worstFirst: [Status] = [.fail, .crash, .inconclusive, .unconfirmed, .pass]

    /// The one result of a check's variants: the worst, with the worst at each site.
    init(_ check: Check, merging variants: [(check: Check, result: CheckResult)]) {
        let results = variants.map(\.result)
        // A route that accepts the forgery fails other checks too. One that refuses and yet applies it shows only here.
        let ordered = results.filter { $0.evidence?.trace != nil } + results
        guard let worst = Self.worstFirst.lazy.compactMap({ status in ordered.first { $0.status == status } }).first
        else {
            self.init(check, ending: check.skip(among: results.map(\.skip)).map(Ending.skipped) ?? .pass)
            return
        }
        self = worst
        unseen = Set(results.flatMap(\.unseen))
        for result in results {
            sites.merge(result.sites) { one, other in Self.worstFirst.first { $0 == one || $0 == other } ?? one }
        }
        isPerRoute = variants.contains { $0.check.route != nil }
        guard isPerRoute else { return }
        if isFailure, case let undecided = routes(with: [.inconclusive]), !undecided.isEmpty {
            reason = [reason, "there is no verdict on \(undecided.listed())"].compactMap { $0 }.joined(separator: "; ")
        }
        let gaps = variants.filter { $0.result.status == .skip && $0.result.bearing != .none }
        guard status == .pass, let gap = gaps.first?.result.reason else { return }
        let unplayed = "not played on \(Set(gaps.compactMap(\.check.route)).sorted().listed()): \(gap)"
        reason = unplayed
        skip = Skip(reason: unplayed, bearing: .assumption)
    }
}
