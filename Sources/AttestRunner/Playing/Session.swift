import AttestCoding
import AttestNet

/// What the profile's set-up requests, and an enrolment, have left with an actor.
struct Session: Sendable {
    var cookies = CookieJar()
    var captures: [String: Bytes] = [:]

    /// A short cookie is a preference, such as a language.
    var secrets: [Bytes] { captures.values + cookies.live.map(\.value.bytes).filter { $0.count >= 8 } }
}
