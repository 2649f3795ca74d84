import AttestCoding

/// Finds the first event of a `text/event-stream`: lines with some data, and then an empty one. A comment is no event.
struct EventScanner {
    private var lineStart = 0
    private var scanned = 0
    private var hasData = false

    /// Is given the stream so far, each time that it has grown.
    mutating func endOfFirstEvent(in stream: Bytes) -> Int? {
        while scanned < stream.count {
            let index = scanned
            scanned += 1
            guard stream[index].isOne(of: "\r\n") else { continue }
            defer { lineStart = scanned }
            if index > 0, stream[(index - 1)...index] == [13, 10] { continue }
            if index == lineStart, hasData { return scanned }
            hasData = hasData || stream[lineStart..<index].starts(with: "data".utf8)
        }
        return nil
    }
}

extension HTTPResponse {
    var isEventStream: Bool { headers["Content-Type"]?.lowercased().hasPrefix("text/event-stream") == true }
}
