import AttestCoding
import AttestProfile

extension Part {
    /// How far from its request's time a number may be and still be that time.
    private static let nearSeconds = 240

    /// The expression for the time of the request, if that is what it holds.
    func time(near seconds: Int?) -> Expression? {
        guard let seconds, (10...35).contains(bytes.count), bytes[0].isDigit else { return nil }
        func isNear(_ other: Double?) -> Bool {
            other.map { abs($0 - Double(seconds)) <= Double(Self.nearSeconds) } == true
        }
        let now = Expression.name("timestamp")
        if let number = Double(bytes.text) {
            return isNear(number) ? now : isNear(number / 1000) ? Function.millis(now) : nil
        }
        guard bytes.count > 10, isNear(CivilTime.seconds(iso8601: bytes.text).map(Double.init)) else { return nil }
        return bytes.contains { $0.isOne(of: ".") }
            ? Function.replace(Function.iso8601(now), "Z", ".000Z") : Function.iso8601(now)
    }
}
