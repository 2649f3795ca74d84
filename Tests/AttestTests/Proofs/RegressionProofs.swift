import AttestFaults
import AttestRunner
import Testing

/// The scenarios of `Corpus/regressions`.
@Suite(.waits) struct RegressionProofs {
    /// The lenient server pushes after it answers, and again after an error. A retry races the next step, hence the rounds.
    @Test(arguments: ["retry-after-refused-replay", "retry-during-next-publish"])
    func aRetriedPushIsNotChargedToAnotherPublish(_ name: String) throws {
        let paths = Array(repeating: "\(projectRoot)/Corpus/regressions/\(name).json", count: 5)
        #expect(try replay(paths, on: reference(lenient: true)).filter { $0.status != .pass }.map(\.description) == [])
    }

    /// Each regression of a fault is named for it.
    @Test(arguments: Fault.allCases.filter(\.isFuzzOnly).map(\.name)) func aRegressionFailsUnderItsFaultAlone(
        _ name: String
    )
        throws
    {
        let path = "\(projectRoot)/Corpus/regressions/\(name).json"
        #expect(try replay([path], on: reference(Fault(named: name))).map(\.isFailure) == [true])
        #expect(try replay([path], on: reference()).map(\.status) == [.pass])
    }
}
