import AttestCoding
import AttestNet
import AttestSystem

extension HTTPResponse {
    /// The cookies that it sets, with nil for one that it deletes.
    var cookies: [String: String?] {
        var cookies: [String: String?] = [:]
        for header in headers.all("Set-Cookie") {
            let parts = header.split(separator: ";").map { $0.cut(at: "=") }
            guard let (name, value) = parts.first else { continue }
            let isDeleted = parts.dropFirst().contains { name, value in
                let attribute = name.trimmed.lowercased()
                return (attribute == "max-age" && Int(value?.trimmed ?? "") ?? 1 <= 0)
                    || (attribute == "expires"
                        && CivilTime.seconds(httpDate: value?.trimmed ?? "") ?? .max < Int(unixTime()))
            }
            cookies[name.trimmed] = .some(isDeleted ? nil : value?.trimmed)
        }
        return cookies
    }
}
