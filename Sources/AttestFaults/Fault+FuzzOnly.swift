// Mistakes that need an odd value or a sequence of steps. They have no check of their own: they measure the fuzzer.

extension Fault {
    package static let numericKindUnhandled = Fault("numeric-kind-unhandled", .g1, "A kind that is all digits raises.")
    package static let repeatedAddressUnhandled = Fault(
        "repeated-address-unhandled", .g1, "An address that comes twice in one registration breaks a unique index.")
    package static let trustedAfterTwenty = Fault(
        "trusted-after-twenty", .s4, "After 20 accepted requests, an install's counter is no longer compared.")
    package static let refusedReplayFreesNonce = Fault(
        "refused-replay-frees-nonce", .s7, "The clean-up after a refused replay deletes its nonce.")
    package static let repeatUnlocksGame = Fault(
        "repeat-unlocks-game", .p1, "Registering a game's secret again lets the next secret replace it.")
    package static let deletedAddressStaysDeleted = Fault(
        "deleted-address-stays-deleted", .p4, "An address that was deleted cannot be registered again.")
    package static let cannotReturnToSandbox = Fault(
        "cannot-return-to-sandbox", .e2, "An install that moved to production stays there.")
    package static let paddingOnlyPayloadDropped = Fault(
        "padding-only-payload-dropped", .d2, "A payload that starts with `=` is left out.")
    package static let thirdTryOpensRoom = Fault(
        "third-try-opens-room", .r6, "A nonce that was refused once as spent is then forgotten.")
    package static let length126Truncated = Fault(
        "length-126-truncated", .l1, "A message of exactly 126 bytes loses its last byte.")
    package static let fragmentsShareBuffer = Fault(
        "fragments-share-buffer", .l1, "The sockets of a room gather their fragments in one buffer.")

    static let fuzzOnly: [Fault] = [
        numericKindUnhandled, repeatedAddressUnhandled, trustedAfterTwenty, refusedReplayFreesNonce, repeatUnlocksGame,
        deletedAddressStaysDeleted, cannotReturnToSandbox, paddingOnlyPayloadDropped, thirdTryOpensRoom,
        length126Truncated, fragmentsShareBuffer,
    ]
}
