import AttestPlatform

/// A mutex. `NSLock` would link ICU, and the standard library's `Mutex` needs macOS 15.
package final class Lock: @unchecked Sendable {
    fileprivate let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)

    package init() { pthread_mutex_init(mutex, nil) }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    package func lock() { pthread_mutex_lock(mutex) }

    package func unlock() { pthread_mutex_unlock(mutex) }

    package func withLock<Result>(_ body: () throws -> Result) rethrows -> Result {
        lock()
        defer { unlock() }
        return try body()
    }
}

/// A value that threads share.
@usableFromInline
package final class Locked<Value>: @unchecked Sendable {
    @usableFromInline let condition = Condition()
    @usableFromInline var value: Value

    package init(_ value: Value) { self.value = value }

    @inlinable package var current: Value {
        condition.lock()
        defer { condition.unlock() }
        return value
    }

    @discardableResult @inlinable
    package func with<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        condition.lock()
        defer { condition.wakeAllAndUnlock() }
        return try body(&value)
    }

    /// Blocks until the value is ready, or the deadline passes. Returns whether it is ready.
    @discardableResult
    package func wait(until deadline: Deadline, for isReady: (Value) -> Bool) -> Bool {
        condition.lock()
        defer { condition.unlock() }
        while !isReady(value) {
            if deadline.hasPassed { return false }
            condition.wait(seconds: min(deadline.remaining, 60))
        }
        return true
    }
}

/// A condition variable with its mutex.
@usableFromInline
final class Condition {
    private let owner = Lock()
    private let variable = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)

    init() { pthread_cond_init(variable, nil) }

    deinit {
        pthread_cond_destroy(variable)
        variable.deallocate()
    }

    @usableFromInline func lock() { owner.lock() }

    @usableFromInline func unlock() { owner.unlock() }

    @usableFromInline func wakeAllAndUnlock() {
        pthread_cond_broadcast(variable)
        owner.unlock()
    }

    func wait(seconds: Double) {
        let (whole, fraction) = modf(unixTime() + seconds)
        var end = timespec(tv_sec: Int(whole), tv_nsec: Int(fraction * 1e9))
        pthread_cond_timedwait(variable, owner.mutex, &end)
    }
}
