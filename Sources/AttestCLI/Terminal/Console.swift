import AttestCoding
import AttestPlatform
import AttestSystem

/// Standard output and error. A stream that is closed or full never ends a run early.
enum Console {
    private struct Progress {
        let firstDone: Int
        let start = Deadline(in: 0)
        var nextLine = Deadline(in: 30)
    }

    private static let progress = Locked<Progress?>(nil)
    private static let failure = Locked<String?>(nil)
    private static let status = Locked((isShown: false, next: Deadline(in: 0)))

    /// Why output was lost. A reader that has gone away, as `head` does, is no failure.
    static var outputFailure: String? { failure.current }

    static var isColoured: Bool {
        let environment = ProcessInfo.processInfo.environment
        return isatty(1) != 0 && environment["NO_COLOR"]?.isEmpty != false && environment["TERM"] != "dumb"
    }

    /// The next socket would take a closed stream's number, and then get its text.
    static func fillClosedStreams() {
        for stream: Int32 in 0...2 where fcntl(stream, F_GETFD) < 0 { _ = open("/dev/null", O_RDWR) }
    }

    static func write(_ bytes: Bytes) {
        clearStatus()
        if !Files.write(bytes, to: 1), errno != EPIPE { failure.with { [cause = lastSystemError()] in $0 = cause } }
    }

    static func print(_ text: String) { write((text + "\n").bytes) }

    /// A line for the user that is not the command's result.
    static func tell(_ text: String) {
        clearStatus()
        Files.write((text.inertLines + "\n").bytes, to: 2)
    }

    static func warn(_ text: String) { tell("attestcheck: " + text) }

    /// A line that each call replaces, on a terminal only.
    static func showStatus(_ text: @autoclosure () -> String) {
        guard isatty(2) != 0, ProcessInfo.processInfo.environment["TERM"] != "dumb" else { return }
        status.with { status in
            guard status.next.hasPassed else { return }
            status = (true, Deadline(in: 0.1))
            Files.write("\r\(text().prefix(79))\u{1b}[K".bytes, to: 2)
        }
    }

    /// Shows the time left too, once work has gone on for a while. Off a terminal that is a line every minute.
    static func showProgress(_ done: Int, of total: Int) {
        let (elapsed, start, isDue) = progress.with { progress in
            let first = progress ?? Progress(firstDone: done)
            progress = first
            if first.nextLine.hasPassed { progress?.nextLine = Deadline(in: 60) }
            return (first.start.elapsed, first.firstDone, first.nextLine.hasPassed)
        }
        var text = "\(done) of \(total)"
        if elapsed > 5, done > start {
            let left = Int(elapsed / Double(done - start) * Double(total - done))
            text += ", about \(left < 120 ? "\(left) s" : "\(left / 60) min") left"
        }
        if isatty(2) != 0 { showStatus(text) } else if isDue { warn(text) }
    }

    /// The same for work that is known to be long. Off a terminal it is a line at once, and one every ten seconds.
    static func showLongWork(_ text: String) {
        guard isatty(2) == 0 else { return showStatus(text) }
        let isDue = status.with { status in
            guard status.next.hasPassed else { return false }
            status.next = Deadline(in: 10)
            return true
        }
        if isDue { warn(text) }
    }

    private static func clearStatus() {
        status.with { status in
            if status.isShown { Files.write("\r\u{1b}[K".bytes, to: 2) }
            status.isShown = false
        }
    }
}
