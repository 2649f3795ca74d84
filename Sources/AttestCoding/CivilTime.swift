import AttestPlatform
import CTime

/// Unix seconds as a UTC date. The C library reads and writes it, since `DateFormatter` would link ICU.
package struct CivilTime {
    private var parts = tm()

    package init(_ seconds: Int) {
        var time = time_t(seconds)
        gmtime_r(&time, &parts)
    }

    package var year: Int { Int(parts.tm_year) + 1900 }

    /// `20261012062012`
    package var digits: String { formatted("%Y%m%d%H%M%S") }

    /// `2026-10-12T06:20:12Z`
    package var iso8601: String { formatted("%Y-%m-%dT%H:%M:%SZ") }

    /// `Mon, 12 Oct 2026 06:20:12 GMT`
    package var httpDate: String { formatted("%a, %d %b %Y %H:%M:%S GMT") }

    private func formatted(_ format: String) -> String {
        var buffer = [CChar](repeating: 0, count: 64)
        let count = withUnsafePointer(to: parts) { strftime(&buffer, 64, format, $0) }
        return buffer.prefix(count).map { UInt8(bitPattern: $0) }.text
    }

    /// Reads `2026-10-12`, or that with a time, a fraction (dropped), and `Z` or an offset.
    package static func seconds(iso8601 text: String) -> Int? {
        let bytes = text.bytes
        guard bytes.count > 10 else { return seconds(text, format: "%Y-%m-%d") }
        // Any character may part the date from the time. Every `strptime` reads a zone as `+0200`.
        let clock = bytes.dropFirst(11).prefix(8)
        let zone = bytes.dropFirst(19).drop { $0.isDigit || $0 == UInt8(ascii: ".") }.text
        let offset = zone == "Z" ? "+0000" : zone.substituting(":", with: "")
        return seconds("\(bytes.prefix(10).text) \(clock.text) \(offset)", format: "%Y-%m-%d %H:%M:%S %z")
    }

    /// Reads a certificate's `261012062012Z`.
    package static func seconds(utcTime text: String) -> Int? { seconds(text, format: "%y%m%d%H%M%SZ") }

    /// Reads the date of a header or a cookie, by section 5.1.1 of RFC 6265. Its zone is always GMT.
    package static func seconds(httpDate text: String) -> Int? {
        let months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
        var words = text.bytes.split { !$0.isAlphanumeric && $0 != UInt8(ascii: ":") }
        func take<Part>(_ read: (ArraySlice<UInt8>) -> Part?) -> Part? {
            words.firstIndex { read($0) != nil }.flatMap { read(words.remove(at: $0)) }
        }
        func number(ofLength lengths: ClosedRange<Int>) -> Int? {
            take { lengths.contains($0.prefix(while: \.isDigit).count) ? Int($0.prefix(while: \.isDigit).text) : nil }
        }
        guard let time = take({ $0.count { $0 == UInt8(ascii: ":") } == 2 ? $0.prefix(8).text : nil }),
            let day = number(ofLength: 1...2), let year = number(ofLength: 2...4),
            let month = take({ months.firstIndex(of: $0.prefix(3).text.lowercased()) })
        else { return nil }
        // Some servers delete a cookie with a date long before 1970.
        let fullYear = year < 70 ? year + 2000 : year < 100 ? year + 1900 : max(year, 1970)
        return seconds("\(fullYear)-\(month + 1)-\(day) \(time)", format: "%Y-%m-%d %H:%M:%S")
    }

    private static func seconds(_ text: String, format: String) -> Int? {
        var parts = tm()
        let isWhole = text.withCString { strptime($0, format, &parts)?.pointee == 0 }
        guard isWhole, parts.tm_year >= 0 else { return nil }
        let offset = parts.tm_gmtoff
        return Int(timegm(&parts)) - offset
    }
}
