import AttestScenario
import AttestSystem

/// Keeps fake device tokens from Apple. Every publish passes here, and none goes until pushes have reached the sink.
package final class PushGate: Sendable {
    private struct State {
        /// Nil until the probe has run, and again when its result is in doubt.
        var finding: PushProbe.Finding?
        /// How many publishes may have brought a push that was not seen.
        var escapes = 0
    }

    private static let escapeLimit = 4

    private let state = Locked(State())
    /// Until pushes have been seen, publishes go one at a time, so that they can be counted.
    private let turn = Lock()
    private let allowsUnseen: Bool
    private let allowsWrites: Bool

    init(for target: Target, isRehearsal: Bool) {
        allowsUnseen = target.allowsUnseenPushes || isRehearsal
        allowsWrites = target.allowsWrites
        // No push is asked of production, where only forgeries are published.
        if !allowsWrites { state.with { $0.finding = .refused } }
    }

    /// Why nothing more is published, as a note.
    package var ban: String? {
        guard !allowsUnseen, case .unseen(let reason, _) = state.with(\.finding) else { return nil }
        return "Delivery: publishing was stopped: \(reason) If the server pushes nowhere, give --allow-unseen-pushes."
    }

    /// Probes, if that has not been done.
    func finding(on testbed: Testbed) -> PushProbe.Finding { turn.withLock { findingInTurn(on: testbed) } }

    private func findingInTurn(on testbed: Testbed) -> PushProbe.Finding {
        if let known = state.with(\.finding) { return known }
        let found = PushProbe(testbed: testbed).run()
        state.with { $0.finding = found }
        return found
    }

    /// The probe's last publish was counted, and its push has now come.
    func noteArrival() { state.with { $0.escapes = max($0.escapes - 1, 0) } }

    /// Calls `send`, unless these requests publish and may not.
    func passing(_ requests: [Sent], of player: Player, _ send: () throws -> [Exchange]) throws -> [Exchange] {
        guard !allowsUnseen, requests.contains(where: { $0.route.effect == .publish }) else { return try send() }
        if case .seen = state.with(\.finding) { return try send() }
        // The probe has the turn already.
        if player.probesPushes { return try counting(requests, send) }
        let counted: [Exchange]? = try turn.withLock {
            switch findingInTurn(on: player.testbed) {
            case .seen: return nil
            case .unseen: throw PlayError.publishingStopped
            case .refused: return try counting(requests, send)
            }
        }
        return try counted ?? send()
    }

    private func counting(_ requests: [Sent], _ send: () throws -> [Exchange]) throws -> [Exchange] {
        guard state.with(\.escapes) + requests.count <= Self.escapeLimit else { throw PlayError.publishingStopped }
        let exchanges = try send()
        let escapes = exchanges.count(where: \.mayHavePushed)
        guard escapes > 0 else { return exchanges }
        state.with { state in
            state.escapes += escapes
            // The server takes some publishes after all, so the probe may now get through.
            if allowsWrites { state.finding = nil }
            guard state.escapes >= Self.escapeLimit else { return }
            state.finding = .unseen(
                "\(state.escapes) publishes may have brought pushes that the sink did not see.", sawOthers: false)
        }
        return exchanges
    }
}

extension Exchange {
    /// A server that cannot reach Apple may crash on a publish, and a relay may pass on Apple's refusal of a fake.
    var mayHavePushed: Bool {
        guard sent.route.effect == .publish, reply?.status != 429 else { return false }
        let mayBeApples = sent.route.namesDevice && [400, 403, 410].contains(reply?.status) && !sent.isForgery
        return outcome != .refused || basis.isCatchAll || mayBeApples
    }
}
