/// What is wrong, or unusual, in a request that a check or the fuzzer sends. With the rule and the breach, it is what
/// a server's mistake is found from, so the same defect has the same name at every site.
package enum Defect: Sendable {
    // Timestamps, nonces and challenges.
    case staleTimestamp, futureTimestamp, farTimestamp, timestampNotANumber
    case spentNonce, spentNonceInOtherRequest, spentNonceOnOtherRoute, racedNonce, forgottenNonce
    case unissuedChallenge, nearChallenge, spentChallenge

    // MACs and secrets.
    case wrongKeyOnRoute, missingMAC, nearMAC, macOfWrongLength, macOverOtherValues, defaultKey
}
