// Rooms' secrets, and who may connect.

extension Mistake {
    static let rooms = [
        hardening(
            "A second secret for a room is refused with another status than the app expects.",
            fix: "Answer 409.",
            shownBy: .misreplied([
                .secondRoomSecret, .refusedRoomSecret, .nearRoomSecret, .sameRoomSecret, .gameSecretInRoom,
                .racedRoomSecret, .roomSecretInURL, .roomSecretOfWrongLength, .plainRoomSecret,
            ])),
        bypass(
            "Anyone can take over a room, by registering another secret for it.",
            shownBy: [.secondRoomSecret],
            unlessPassed: [.nearRoomSecret],
            explains: [.roomSecretAfterRestart], .rules(.r1, .l5)),
        bypass(
            "A room's secret can be replaced once the room has been used.",
            fix: "Keep the secret apart from the room's sockets, and insert it only if absent.",
            shownBy: [.secondRoomSecret],
            explains: .rules(.l5)),
        bypass("A secret that is nearly a room's own is taken for it.", shownBy: [.nearRoomSecret]),
        bypass(
            "Two secrets are both accepted for a room if they are sent at once.",
            fix: "Insert only if absent, in one statement, and compare with what is stored afterwards.",
            shownBy: [.racedRoomSecret]),
        lockout(
            "A second peer cannot register a room's own secret.",
            fix: "Accept a registration whose secret equals the stored one.",
            shownBy: [.sameRoomSecret],
            explains: .refused(.rules(.l5, .r6))),
        bypass(
            "A game's secret opens the room of the same name.",
            fix: "Store rooms' and games' secrets apart.",
            shownBy: [.gameSecretInRoom],
            explains: .refused([.objectMemberRoom, .unusualRoom, .roomInOtherCase, .malformedRoom])),
        bypass(
            "Anyone can enter a room that has no secret yet, and may define it.",
            shownBy: .rules(.r2),
            explains: [.gameSecretInRoom, .keyInURL], .applied(.roomSecret)),
        bypass(
            "Anyone can enter any room: the connect's signature is not checked.",
            shownBy: .under(.r3, [.wrongKey]),
            explains: [.oddSignature, .refusedCaller], .rules(.r3, .r4, .r7)),
        bypass(
            "A forger can enter a room by leaving its signature out.",
            fix: "Refuse a connect whose signature is missing or empty.",
            shownBy: .under(.r3, [.missingMAC]),
            explains: [.secretAsCredential]),
        bypass(
            "A connect's signature that is only nearly right is accepted.",
            fix: "Compare the whole MAC, by case and with its length, in constant time.",
            shownBy: .under(.r3, [.nearMAC, .macOfWrongLength]),
            explains: [.oddSignature], .under(.r3, [.missingMAC])),
        bypass(
            "A connect is accepted with values or a key that its signature is not for.",
            fix: "Require each signed value, take the room from the path, and verify with its stored secret alone.",
            shownBy: [.missingSignedValue], .under(.r3, [.macOverOtherValues, .defaultKey])),
        bypass(
            "A room's route serves a caller who does not hold the room's secret.",
            fix: "Verify the MAC on this route with the room's stored secret.",
            shownBy: .under(.r3, [.wrongKeyOnRoute]),
            explains: .rules(.r3, .r4)
        ).onItsRoutes(),
        bypass("A secret in the URL opens or registers a room.", shownBy: .rules(.r4)),
        lockout(
            "A device whose clock is a little off cannot connect.",
            fix: "Allow the whole window on both sides, or give the real one in the config.",
            shownBy: [.connectClockOff]),
        bypass(
            "A captured connect opens the room again: its nonce is not spent.",
            shownBy: .under(.r6, [.spentNonce]),
            explains: [.roomNonceAfterRestart, .nonceOfIdleRoom], .rules(.r6)),
        bypass(
            "A connect's spent nonce works again beside another peer or timestamp.",
            fix: "Key spent nonces by the room and the nonce alone.",
            shownBy: .under(.r6, [.spentNonceInOtherRequest]),
            explains: .under(.r6, [.forgottenNonce])),
        bypass(
            "A captured connect works again later: its nonce is forgotten too soon.",
            fix: "Keep each nonce until its own timestamp is stale, whatever becomes of its socket or its room.",
            shownBy: [.nonceOfIdleRoom], .under(.r6, [.forgottenNonce])),
        bypass(
            "A captured connect opens several sockets if its copies are sent at once.",
            fix: "Check and record the nonce in one step, before the upgrade.",
            shownBy: .under(.r6, [.racedNonce])),
        hardening(
            "A forger can spend a peer's nonce with a wrong signature.",
            shownBy: .rules(.r7), .applied(by: .rules(.r7))),
        hardening(
            "A room can be given a secret that is easy to guess.",
            shownBy: [.roomSecretOfWrongLength, .plainRoomSecret]),
        hardening("A room that is in use is forgotten, and anyone can then register it.", shownBy: [.roomInUse]),
    ]
}
