import AttestRunner

package struct FuzzOptions: Sendable {
    package var seed: UInt64 = 1
    package var jobs = 8
    package var seconds: Double?
    package var cases: Int?
    package var maximumRequests: Int?
    /// Which of how many parallel jobs this is, from 1.
    package var shard = (index: 1, count: 1)
    package var corpusFolder: String?
    package var outFolder = "fuzz-out"
    /// Checks whose deviations and odd values are each tried once, early in a run.
    package var dictionary: [Check] = []
    package var baseline = Baseline()
    package var isStrict = false
    package var failsFast = false
    package var shrinks = true
    package var allowsRaces = true
    /// Empties the server's database, when it stops taking valid requests.
    package var resetCommand: String?
    /// Is told the figures so far, a few times a second.
    package var progress: @Sendable (FuzzReport) -> Void = { _ in }

    package init() {}
}
