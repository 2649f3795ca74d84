// Games' secrets, and whom a publish may reach.

extension Mistake {
    static let publishing = [
        anyone(
            "Anyone can publish to a game that has no secret yet.",
            fix: "Refuse when no secret is stored, and never fall back to a default.",
            shownBy: [.unknownGame],
            explains: .under(.p2, [.leakedSecret])),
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
    ]
}
