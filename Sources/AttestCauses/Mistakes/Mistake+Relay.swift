// What a room does with its messages.

extension Mistake {
    static let relay = [
        delivery(
            "A user who connects again hears nothing once their old socket has closed.",
            fix: "When a socket closes, remove that very socket, and not whichever has its user's name.",
            shownBy: [.returningPeer],
            explains: [.twinPeers]),
        delivery(
            "A room's messages reach other rooms.",
            shownBy: [.otherRoom, .similarRoom],
            explains: [.vanishingPeer, .misbehavingPeer]),
        delivery(
            "A message comes back to its sender.",
            fix: "Leave the sender's own socket out.",
            shownBy: [.echo],
            explains: [.bothWays, .twinPeers]),
        delivery(
            "A room's messages do not reach all of its peers.",
            fix: "Send each message to every other socket of the room.",
            shownBy: [.severalPeers, .bothWays],
            explains: [.nearPing], .rules(.l1, .l3)),
        delivery(
            "A binary message arrives as text, or changed.",
            fix: "Relay each message with its own type.",
            shownBy: [.binaryMessage],
            explains: [.otherRoom, .echo, .fragmentedMessage, .largestMessage, .messageOrder, .nearPing]),
        delivery(
            "A text message arrives changed.",
            fix: "Relay the text as it came, without parsing or trimming it.",
            shownBy: [.oddText],
            explains: [.nearPing]),
        delivery(
            "A message in fragments does not arrive whole.",
            fix: "Join the fragments before relaying.",
            shownBy: [.fragmentedMessage],
            explains: [.largestMessage, .misbehavingPeer, .fragmentsTooLarge]),
        delivery(
            "A message of the largest size is lost.",
            fix: "Allow a message of exactly the limit.",
            shownBy: [.largestMessage],
            explains: [.messageOrder]),
        delivery(
            "Messages arrive out of order.",
            fix: "Send to each socket in the order of arrival.",
            shownBy: [.messageOrder]),
        delivery(
            "Two sockets of one author or device do not hear each other.",
            fix: "Tell peers apart by their socket.",
            shownBy: [.twinPeers]),
        delivery("The text ping is not answered as the app expects.", shownBy: .rules(.l2)),
        delivery("One peer that vanishes, stalls or misbehaves cuts off the others.", shownBy: .rules(.l3)),
        hardening(
            "A message over the size limit is relayed.",
            fix: "Limit the whole message, and not each frame, and close its sender.",
            shownBy: [.messageTooLarge, .fragmentsTooLarge]),
        hardening(
            "Strict clients cannot connect: Sec-WebSocket-Accept is wrong.",
            fix: "Use a maintained WebSocket library for the upgrade.",
            shownBy: [.acceptValue]),
        hardening(
            "Browsers and other strict clients cannot connect: the 101 is not valid.",
            fix:
                "Send Upgrade: websocket and Connection: Upgrade, and name no extension that the client did not offer.",
            shownBy: [.invalidUpgradeReply]),
        hardening(
            "Browsers and other strict clients drop the connection: the server's frames are not valid.",
            fix: "Send frames with no mask, no reserved bit, and the shortest form of their length.",
            shownBy: [.invalidServerFrame]),
        hardening(
            "A request that is no WebSocket handshake is upgraded.",
            fix: "Require GET, Upgrade: websocket, Connection: Upgrade, version 13 and a key of 16 bytes.",
            shownBy: [.invalidHandshake]),
        hardening(
            "A ping frame gets no pong, so a client takes the socket for dead.",
            fix: "Answer each ping frame with a pong frame of the same payload.",
            shownBy: [.pingFrame]),
        hardening(
            "A frame that breaks the WebSocket protocol does not close its sender.",
            fix: "Use a maintained WebSocket library, with its checks on.",
            shownBy: [.invalidFrame]),
    ]
}
