/// A change to a whole request, or to a socket's frames, that is on or off.
package enum Framing: String, CaseIterable, Sendable {
    case unsigned, claimed, respaced, chunked
    case lowerCaseHeaders = "lower-case-headers"
    case manyHeaders = "many-headers"
    case noUpgrade = "no-upgrade"
    case noFirstMessage = "no-first-message"
    case otherTimeUnit = "other-time-unit"
    case otherKeyForm = "other-key-form"
    case macAsArray = "mac-as-array"
    case pingBetween = "ping-between"
    case halfClosed = "half-closed"
    case unmasked
    case reservedBits = "reserved-bits"

    var summary: String {
        switch self {
        case .unsigned: "sends no assertion, and none of its headers"
        case .claimed: "the request names the same wrong app or environment as its object"
        case .respaced: "legal: the JSON body indented, with its keys in reverse order"
        case .chunked: "legal: the body in chunks"
        case .lowerCaseHeaders: "legal: header names in lower case, as HTTP/2 has them"
        case .manyHeaders: "2,000 other headers before the request's own"
        case .noUpgrade: "a connect without the upgrade headers"
        case .noFirstMessage: "a connect that never sends the profile's first message"
        case .otherTimeUnit: "milliseconds for seconds, or the reverse"
        case .otherKeyForm: "the secret's text as the HMAC key for its bytes, or the reverse"
        case .macAsArray: "the MAC's parameter as an empty PHP array: name[]="
        case .pingBetween: "legal: a ping frame between the fragments"
        case .halfClosed: "a close or a drop after which the socket's connection stays open for reading"
        case .unmasked: "a frame with no mask"
        case .reservedBits: "a frame with a reserved bit set"
        }
    }
}
