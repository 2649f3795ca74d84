// Games' secrets, and whom a publish may reach.

extension Mistake {
    static let publishing = [
        bypass(
            "Anyone can take over a game, by registering another secret for it.",
            shownBy: [.secondGameSecret],
            explains: [.gameSecretAfterRestart], .rules(.p1)),
        bypass("A secret that is nearly a game's own is taken for it.", shownBy: [.nearGameSecret]),
        bypass(
            "Two secrets are both accepted for a game if they are sent at once.",
            fix: "Insert only if absent, in one statement, and compare with what is stored afterwards.",
            shownBy: [.racedGameSecret]),
        lockout(
            "A second player cannot register a game's own secret.",
            fix: "Accept a registration whose secret equals the stored one.",
            shownBy: [.sameGameSecret]),
        bypass(
            "Any enrolled client can push to any game: the game's signature is not checked.",
            shownBy: .under(.p2, [.wrongKey]),
            explains: .rules(.p2)),
        bypass(
            "A forger can publish to a game by leaving its signature out.",
            fix: "Require the signature whenever there is a credID, whatever the kind.",
            shownBy: .under(.p2, [.missingMAC])),
        bypass(
            "A game's signature that is only nearly right is accepted.",
            fix: "Compare the whole MAC, by case and with its length, in constant time.",
            shownBy: .under(.p2, [.nearMAC, .macOfWrongLength]),
            explains: .under(.p2, [.missingMAC])),
        bypass(
            "A forger can sign for a game with a key or a signature that is not the game's for this request.",
            fix: "Verify with this game's stored secret alone, over the values of this request.",
            shownBy: .under(.p2, [.macOverOtherValues, .defaultKey])),
        bypass(
            "Anyone can publish to a game that has no secret yet.",
            fix: "Refuse when no secret is stored, and never fall back to a default.",
            shownBy: [.unknownGame]),
        bypass(
            "A game's route serves a caller who does not hold the game's secret.",
            fix: "Verify the MAC on this route with the game's stored secret.",
            shownBy: .under(.p2, [.wrongKeyOnRoute]),
            explains: .rules(.p2)
        ).onItsRoutes(),
        delivery(
            "Every publish reaches devices that it does not name, in any game.",
            fix: "Select the holders of the named addresses in the publish's own scope, and no others.",
            shownBy: [.unnamedAddress],
            and: [.addressOfOtherGame],
            explains: [.pushOfRefusal], .deliveries, .rules(.p3, .p4, .p7, .e2, .g2, .a13)),
        delivery(
            "A publish reaches addresses of its game that it does not name.",
            fix: "Select by the scope and the address together.",
            shownBy: [.unnamedAddress],
            explains: [
                .nearAddress, .scopeOfEachEntry, .objectMemberAddress, .addressInOtherCase, .joinedAddress,
                .malformedAddress, .deletionOfOtherAddress, .deletion,
            ]),
        delivery(
            "One game's players can push to the addresses of another scope.",
            shownBy: [.addressOfOtherGame, .addressOfOtherScope, .addressesOfSeveralScopes],
            explains: [.gameInOtherCase, .joinedAddress, .joinedAccount, .joinedRoomNonce], .rules(.p3)),
        delivery(
            "An address acts as a pattern, and reaches others.",
            fix: "Compare addresses with equality, and not with LIKE or a prefix.",
            shownBy: [.nearAddress],
            explains: [.addressInOtherCase]),
        delivery(
            "The addresses of one registration are stored in the wrong scope.",
            fix: "Take each entry's credID from that entry.",
            shownBy: [.scopeOfEachEntry],
            explains: [.nearAddress, .sendersOwnAddress, .deletionInOtherScope]),
        lockout(
            "A publish without a game is refused.",
            shownBy: [.accountKind],
            explains: .refused(.deliveries, .rules(.p4, .a13, .p3, .p7))),
        hardening("A publish that needs a game is accepted without one.", shownBy: .rules(.p6)),
        lockout(
            "A random secret that only looks odd is refused.",
            fix: "Refuse only a secret of the wrong length, or of one byte repeated.",
            shownBy: .refused([.plainGameSecret, .plainRoomSecret])),
        hardening(
            "A game can be given a secret that is easy to guess.",
            shownBy: [.gameSecretOfWrongLength, .plainGameSecret]),
    ]
}
