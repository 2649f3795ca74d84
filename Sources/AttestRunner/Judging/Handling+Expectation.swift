import AttestScenario

extension Handling {
    /// For a step that has this expectation.
    package init(_ expectation: Expectation?) {
        self.init()
        guard let expectation else { return }
        soundness =
            switch expectation.verdict {
            case .setUp, .control, .accepted, .unseen: .sound
            case .refused, .unapplied: .defective
            case .either, .atMostOne: .unknown
            }
        mayClose = expectation.mayClose
        isForPushes = expectation.verdict == .setUp && expectation.delivery != nil
        doubtsSocket = { _ in expectation.verdict.isWitnessed }
    }
}
