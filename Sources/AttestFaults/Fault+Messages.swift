// Mistakes in signed messages.

extension Fault {
    package static let macUnchecked = Fault("mac-unchecked", .m1, "A message's MAC is not verified.")
    package static let macPrefixCompared = Fault(
        "mac-prefix-compared", .m1, "A MAC is compared in its first 16 characters at most.")
    package static let missingMacSkipsCheck = Fault(
        "missing-mac-skips-check", .m1, "A MAC is checked only when there is one, as text.")
    package static let macStopsAtNul = Fault(
        "mac-stops-at-nul", .m1, "The MAC may cover the message only up to its first NUL.")
    package static let macOverAsciiOnly = Fault(
        "mac-over-ascii-only", .m1, "The MAC may cover the message only up to its first non-ASCII byte.")
    package static let messageNonceMayHoldBar = Fault(
        "message-nonce-may-hold-bar", .m1, "A message's nonce may hold `|`.")
    package static let leakedKeyAccepted = Fault(
        "leaked-key-accepted", .m1, "A key that an old build shipped still works.")
    package static let messageDecodedTwice = Fault("message-decoded-twice", .m2, "A message is percent-decoded twice.")
    package static let printableAsciiOnly = Fault(
        "printable-ascii-only", .m2, "A message with NUL or non-ASCII text is refused.")
    package static let messageCappedAt255 = Fault("message-capped-at-255", .m2, "A message may have 255 bytes.")
    package static let messageNonceUnchecked = Fault(
        "message-nonce-unchecked", .m3, "A message's nonce is not checked.")
    package static let messageNonceKeyedWithText = Fault(
        "message-nonce-keyed-with-text", .m3, "A nonce is spent only together with its message.")
    package static let messageNonceRace = Fault(
        "message-nonce-race", .m3, "A message's nonce is stored a moment after it is checked.")
    package static let messageTrimmed = Fault(
        "message-trimmed", .m2, "A message loses its outer spaces before its MAC is checked.")
    package static let falsyMessageRefused = Fault(
        "falsy-message-refused", .m2, "A message that is empty or `0` counts as missing.")
    package static let messageNonceSpentFirst = Fault(
        "message-nonce-spent-first", .m4, "A message's nonce is spent before its MAC is checked.")

    static let messages: [Fault] = [
        macUnchecked, macPrefixCompared, missingMacSkipsCheck, macStopsAtNul, macOverAsciiOnly, messageNonceMayHoldBar,
        leakedKeyAccepted, messageDecodedTwice, messageTrimmed, printableAsciiOnly, messageCappedAt255,
        falsyMessageRefused, messageNonceUnchecked,
        messageNonceKeyedWithText, messageNonceRace,
        messageNonceSpentFirst,
    ]
}
