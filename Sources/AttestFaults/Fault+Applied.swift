// Requests that are refused, and yet applied. There is one for each effect that the protocol has.

extension Fault {
    package static let foreignRootKeepsKey = Fault(
        "foreign-root-keeps-key", .a3, "A chain under another root is refused, and its key is stored.")
    package static let unknownChallengeKept = Fault(
        "unknown-challenge-kept", .a1, "A challenge that was never issued is refused, and stored as issued.")
    package static let changedBodyKeepsCounter = Fault(
        "changed-body-keeps-counter", .s5, "A request with a changed body is refused, and its counter is stored.")
    package static let unsignedRequestKeepsNonce = Fault(
        "unsigned-request-keeps-nonce", .s1, "A request with no assertion is refused, and its nonce is spent.")
    package static let staleRequestKeepsToken = Fault(
        "stale-request-keeps-token", .s6, "A stale registration is refused, and its token is stored.")
    package static let spentNonceKeepsEnvironment = Fault(
        "spent-nonce-keeps-environment", .s7,
        "A registration with a spent nonce is refused, and its environment is stored.")
    package static let oldCounterKeepsAddresses = Fault(
        "old-counter-keeps-addresses", .s4, "A registration with an old counter is refused, and its addresses are held."
    )
    package static let forgedDeletionApplied = Fault(
        "forged-deletion-applied", .s2, "A deletion with a wrong signature is refused, and removes its addresses.")
    package static let forgedGameSecretKept = Fault(
        "forged-game-secret-kept", .s2, "A game's secret with a wrong signature is refused, and stored.")
    package static let querySecretKept = Fault(
        "query-secret-kept", .r4, "A room's secret in the URL is refused, and stored.")
    package static let replayPushesAgain = Fault(
        "replay-pushes-again", .s4, "A publish with an old counter is refused, and its pushes are sent.")
    package static let staleConnectHears = Fault(
        "stale-connect-hears", .r5, "A stale connect is refused, and its connection gets the room's messages.")
    package static let replayedConnectIsHeard = Fault(
        "replayed-connect-is-heard", .r6, "A connect with a spent nonce is refused, and its frames are relayed late.")

    package static let applied: [Fault] = [
        foreignRootKeepsKey, unknownChallengeKept, changedBodyKeepsCounter, unsignedRequestKeepsNonce,
        staleRequestKeepsToken, spentNonceKeepsEnvironment, oldCounterKeepsAddresses, forgedDeletionApplied,
        forgedGameSecretKept, querySecretKept, replayPushesAgain, staleConnectHears, replayedConnectIsHeard,
    ]
}
