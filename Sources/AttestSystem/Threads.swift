import Foundation

/// A value that threads share.
@usableFromInline
package final class Locked<Value>: @unchecked Sendable {
    @usableFromInline let condition = NSCondition()
    @usableFromInline var value: Value

    package init(_ value: Value) { self.value = value }

    @inlinable package var current: Value { with { $0 } }

    @discardableResult @inlinable
    package func with<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        condition.lock()
        defer {
            condition.broadcast()
            condition.unlock()
        }
        return try body(&value)
    }

    /// Blocks until the value is ready, or the deadline passes. Returns whether it is ready.
    @discardableResult
    package func wait(until deadline: Deadline, for isReady: (Value) -> Bool) -> Bool {
        condition.lock()
        defer { condition.unlock() }
        while !isReady(value) {
            if deadline.hasPassed { return false }
            _ = condition.wait(until: Date(timeIntervalSinceNow: min(deadline.remaining, 60)))
        }
        return true
    }
}

/// Blocking work runs on threads of its own: it would starve Swift's cooperative pool.
package enum Threads {
    package static func start(_ body: @escaping @Sendable () -> Void) {
        let thread = Thread(block: body)
        thread.stackSize = 1 << 20
        thread.start()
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
                    let result = body(items[index])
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
