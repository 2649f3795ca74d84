import AttestPlatform

/// Blocking work runs on threads of its own: it would starve Swift's cooperative pool.
package enum Threads {
    private final class Work {
        let body: @Sendable () -> Void

        init(_ body: @escaping @Sendable () -> Void) { self.body = body }
    }

    package static var cores: Int { ProcessInfo.processInfo.activeProcessorCount }

    /// Waits for a thread to end if the system has none to give.
    package static func start(_ body: @escaping @Sendable () -> Void) {
        var attributes = pthread_attr_t()
        pthread_attr_init(&attributes)
        defer { pthread_attr_destroy(&attributes) }
        pthread_attr_setstacksize(&attributes, 1 << 20)
        pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
        #if os(Linux)
            var thread = pthread_t()
        #else
            var thread: pthread_t?
        #endif
        let work = Unmanaged.passRetained(Work(body)).toOpaque()
        while pthread_create(&thread, &attributes, { Threads.perform($0) }, work) == EAGAIN { usleep(10_000) }
    }

    private static func perform(_ work: UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? {
        if let work { releasingTemporaries(Unmanaged<Work>.fromOpaque(work).takeRetainedValue().body) }
        return nil
    }

    /// From now on this thread takes no core from a running process when it wakes. Its share of the time stays.
    package static func stopPreempting() {
        #if os(Linux)
            // SCHED_BATCH, which Swift does not import.
            var parameters = sched_param()
            sched_setscheduler(0, 3, &parameters)
        #endif
    }

    /// For one turn of a long loop. On macOS, Foundation's temporary objects would otherwise last as long as the thread.
    package static func releasingTemporaries<Result>(_ body: () throws -> Result) rethrows -> Result {
        #if os(Linux)
            try body()
        #else
            try autoreleasepool(invoking: body)
        #endif
    }

    /// Runs `body` for every item, on `jobs` threads, and returns the results in the items' order.
    package static func map<Item: Sendable, Result: Sendable>(
        _ items: [Item], jobs: Int, _ body: @escaping @Sendable (Item) -> Result
    ) -> [Result] {
        let state = Locked((next: 0, done: 0, results: [Result?](repeating: nil, count: items.count)))
        for _ in 0..<min(jobs, items.count) {
            start {
                while case let index = state.with({ state in
                    state.next += 1
                    return state.next - 1
                }), index < items.count {
                    let result = releasingTemporaries { body(items[index]) }
                    state.with {
                        $0.results[index] = result
                        $0.done += 1
                    }
                }
            }
        }
        state.wait(until: .never) { $0.done == items.count }
        return state.current.results.compactMap { $0 }
    }

    /// Awaits blocking work without holding a thread of the cooperative pool.
    package static func run<Result: Sendable>(_ body: @escaping @Sendable () throws -> Result) async throws -> Result {
        try await withCheckedThrowingContinuation { continuation in
            start { continuation.resume(with: Swift.Result(catching: body)) }
        }
    }
}
