import AttestSystem
import Testing

/// Runs each test on a thread of its own. Swift's pool has a thread for each core, and one that waits for a server
/// would hold up the other tests.
struct Waiting: SuiteTrait, TestTrait, TestScoping {
    /// With more at once, a small machine is so busy that sound servers miss their time-outs.
    private static let places = Locked(4)

    let isRecursive = true

    func provideScope(for test: Test, testCase: Test.Case?, performing body: @Sendable () async throws -> Void)
        async throws
    {
        guard #available(macOS 15, *) else { return try await body() }
        try await withTaskExecutorPreference(OwnThread()) {
            await Task.yield()
            while !Self.takePlace() { Self.places.wait(until: .never) { $0 > 0 } }
            defer { Self.places.with { $0 += 1 } }
            try await body()
        }
    }

    private static func takePlace() -> Bool {
        places.with { free in
            guard free > 0 else { return false }
            free -= 1
            return true
        }
    }
}

@available(macOS 15, *)
private final class OwnThread: TaskExecutor {
    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        Threads.start { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}

extension Trait where Self == Waiting {
    static var waits: Waiting { Waiting() }
}
