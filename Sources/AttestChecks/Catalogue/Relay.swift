import AttestCoding
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    private static let (first, second, barrier) = ("{first message}", "{second message}", "{barrier}")

    @Steps private static func inRoom(_ sockets: String...) -> [Step] {
        for socket in sockets { Connect(socket, to: room) }
    }

    /// Alice's bad message closes her socket, and Bob next hears Carol.
    @Steps private static func closesSender(_ messages: Send...) -> [Step] {
        inRoom(bob, carol)
        for message in messages {
            Connect(alice, to: room)
            message
            Step.closedByServer(alice)
            Send(carol, barrier)
            Receive(bob, barrier)
        }
    }

    static let relay: [Check] = [
        Check(
            "room/relay/other-room", .r9, for: .otherRoom, "A message does not reach another room.",
            detects: .messagesToAllRooms
        ) {
            inRoom(alice, bob)
            for socket in [carol, dave] { Connect(socket, to: otherRoom) }
            for form in [Change.opcode(1), .binary] {
                Send(alice, first, form)
                Receive(bob, first, form)
                Send(dave, barrier)
                Receive(carol, barrier)
            }
        },
        Check(
            "room/relay/similar-room", .r9, for: .similarRoom,
            "A message does not reach a room with a similar ID, the same secret, or the same author.",
            detects: .roomsJoinedByPrefix
        ) { profile in
            let isFree = profile.hasFree(.roomID)
            // That case tells identifiers apart is a convention.
            let terms = isFree ? ["{room}2"] + (profile.keeps(.identifiers) ? ["{room^}"] : []) : [otherRoom]
            let secret: [Change] =
                isFree && profile.sends(.secret, in: .registerRoom) && profile.sends(.secret, in: .connect)
                ? [.set(.secret, "room " + room)] : []
            inRoom(alice, bob)
            for (index, term) in terms.enumerated() {
                if profile.has(.registerRoom) { RegisterRoom(term).expecting(.setUp).applying(secret) }
                for socket in ["near \(index)", "peer \(index)"] {
                    Connect(socket, to: term, .set(.authorID, "{author bob}"), .device(of: bob)).expecting(.setUp)
                        .applying(secret)
                }
                Send(alice, first)
                Receive(bob, first)
                Send("peer \(index)", barrier)
                Receive("near \(index)", barrier)
            }
        },
        Check(
            "room/relay/refused-caller", .r9, for: .refusedCaller,
            "A caller who was refused, and keeps its connection open, hears nothing.",
            detects: .refusedCallerJoins
        ) { profile in
            let connect = profile.route(.connect)
            let forgery = connect?.has(.secret) == false ? connect?.forgeries.first : nil
            inRoom(alice, carol)
            // So that the room has a history.
            Send(alice, first)
            Receive(carol, first).either()
            Connect(forgery == nil ? stranger : bob, to: room, forgery ?? .otherSecret).unapplied()
            if connect?.template.hasFirstMessage == true { Connect(bob, to: room, .framing(.noFirstMessage)).refused() }
        },

        Check(
            "room/relay/every-peer", .l1, for: .severalPeers, "A message reaches every other socket of the room.",
            detects: .onlyFirstPeerReached, .messagesDropped
        ) { profile in
            // Another design may have few seats in a room.
            let peers = (1...(profile.keeps(.verbatimRooms) ? 12 : 4)).map { "peer \($0)" }
            for socket in peers { Connect(socket, to: room) }
            Send(peers[1], first)
            for socket in peers.filter({ $0 != peers[1] }) { Receive(socket, first).accepted() }
        },
        Check(
            "room/relay/both-ways", .l1, for: .bothWays, "The first and the last to join hear each other.",
            detects: .messagesDropped
        ) { profile in
            profile.roles.isEmpty ? inRoom(alice, bob, carol) : inRoom(alice, carol)
            Send(alice, first)
            Receive(carol, first).accepted()
            Send(carol, second)
            Receive(alice, second).accepted()
        },
        Check(
            "room/relay/late-joiner", .l1, for: .severalPeers,
            "A socket that joins after the talk has begun hears what follows.",
            detects: .messagesDropped
        ) {
            inRoom(alice, bob)
            Send(alice, first)
            Receive(bob, first).accepted()
            Connect(carol, to: room)
            Send(alice, second)
            Receive(carol, second).accepted()
        },
        Check(
            "room/relay/after-leaving", .l1, for: .severalPeers,
            "When a socket is closed, the others still hear each other.",
            detects: .messagesDropped
        ) {
            inRoom(alice, bob, carol)
            Step.closing(alice)
            Send(bob, first)
            Receive(carol, first).accepted()
        },
        Check(
            "room/relay/burst", .l1, for: .severalPeers, "Five messages that are sent at once all arrive.",
            detects: .messagesDropped
        ) {
            let burst = (1...5).map { "{message \($0)}" }
            inRoom(alice, bob)
            for text in burst { Send(alice, text) }
            for text in burst { Receive(bob, text).accepted() }
        },
        Check("room/relay/no-echo", .l1, for: .echo, "A message is not echoed to its sender.", detects: .echoedToSender)
        {
            inRoom(alice, bob)
            for form in [Change.opcode(1), .binary] {
                Send(alice, first, form)
                Receive(bob, first, form)
                Send(bob, barrier)
                Receive(alice, barrier)
            }
        }.needing(.protocolRelay),
        Check(
            "room/relay/binary", .l1, for: .binaryMessage, "A binary message arrives as binary, with every byte.",
            detects: .binaryRelayedAsText
        ) {
            let bytes = Change.edit(.text, .append(Array(0...255)))
            inRoom(alice, bob)
            Send(alice, first, .binary)
            Receive(bob, first, .binary).accepted()
            Send(alice, first, .binary, bytes)
            Receive(bob, first, .binary, bytes).accepted()
        }.needing(.protocolRelay),
        Check(
            "room/relay/text-unchanged", .l1, for: .oddText,
            "Text arrives unchanged: padded, empty, repeated, non-ASCII, or JSON in any spacing.", detects: .textTrimmed
        ) {
            inRoom(alice, bob)
            for text in [
                " \(first)\n", "", first, first, "\u{feff}e\u{301}\0😀", "[1.0,  \"\\u0041\" ]", "{x*125}", "{x*126}",
                "{x*127}",
            ] {
                Send(alice, text)
                Receive(bob, text).accepted()
            }
        }.needing(.protocolRelay),
        Check(
            "room/relay/fragmented", .l1, for: .fragmentedMessage,
            "A message in fragments, split inside a character and around a ping frame, arrives whole.",
            detects: .fragmentsRelayedSingly
        ) {
            inRoom(alice, bob)
            Send(alice, first, .fragments(3), .binary)
            Receive(bob, first, .binary).accepted()
            Send(alice, "😀😀😀", .fragments(4), .framing(.pingBetween))
            Receive(bob, "😀😀😀").accepted()
        },
        Check(
            "room/relay/largest", .l1, for: .largestMessage, "A message of exactly the limit is relayed.",
            detects: .messageLimitTooLow
        ) {
            inRoom(alice, bob)
            Send(alice, "{message-limit}")
            Receive(bob, "{message-limit}").accepted()
            Send(alice, "{message-limit}", .binary, .fragments(2))
            Receive(bob, "{message-limit}", .binary).accepted()
        }.needing(.protocolRelay),
        Check(
            "room/relay/in-order", .l1, for: .messageOrder, "A burst of large and small messages arrives in order.",
            detects: .largeMessagesOvertaken
        ) {
            let burst = (1...24).map {
                (
                    text: "{message \($0)}" + ($0 % 4 == 1 ? "{x*3000}" : ""),
                    form: Change.opcode($0 % 3 == 0 ? 2 : 1)
                )
            }
            inRoom(alice, bob)
            for (text, form) in burst { Send(alice, text, form) }
            for (text, form) in burst { Receive(bob, text, form).accepted() }
        }.needing(.protocolRelay),
        Check(
            "room/relay/same-author", .l1, for: .twinPeers,
            "Sockets with one authorID, one deviceID, or both are separate peers.",
            detects: .sameAuthorSkipped
        ) {
            let author = Change.set(.authorID, "{author alice}")
            inRoom(alice)
            Connect(bob, to: room, author)
            Connect(carol, to: room, .device(of: alice))
            Connect(dave, to: room, author, .device(of: alice))
            Send(alice, first)
            for socket in [bob, carol, dave] { Receive(socket, first).accepted() }
            Step.closing(dave)
            Send(bob, second)
            Receive(alice, second).accepted()
        }.needing(.protocolRelay),

        Check("room/ping/answered", .l2, "The text ping gets the text pong.", detects: .pingUnanswered) {
            inRoom(alice)
            Send(alice, "ping")
            Receive(alice, "pong").accepted()
        }.needing(.protocolRelay),
        Check("room/ping/private", .l2, "Neither the ping nor its pong reaches anyone else.", detects: .pongToEveryone)
        {
            inRoom(alice, bob)
            Send(alice, "ping")
            Receive(alice, "pong")
            Send(alice, barrier)
            Receive(bob, barrier)
        }.needing(.protocolRelay),
        Check(
            "room/ping/only-exact", .l2, for: .nearPing, "A message that only resembles ping is relayed.",
            detects: .pingMatchedLoosely
        ) {
            let messages = [
                Send(alice, "ping me"), Send(alice, "PING"), Send(alice, "ping\n"), Send(alice, "no ping"),
                Send(alice, "pong"), Send(alice, "ping", .binary), Send(alice, barrier),
            ]
            inRoom(alice, bob)
            for message in messages { message }
            for message in messages {
                Receive(bob, message.draft.step.values[.text] ?? "").accepted().applying(message.draft.defects)
            }
        }.needing(.protocolRelay),

        Check(
            "room/peer/vanishes", .l3, for: .vanishingPeer,
            "When one of four peers vanishes, the rest still hear each other.",
            detects: .deadPeerStopsFanOut
        ) {
            inRoom(alice, bob, carol, dave)
            Step.dropping(bob)
            for round in 1...6 {
                Send(alice, "{message \(round)}")
                for socket in [carol, dave] { Receive(socket, "{message \(round)}").accepted() }
                Connect("late \(round)", to: room)
                Step.dropping("late \(round)")
            }
        },
        Check(
            "room/peer/returns", .l3, for: .returningPeer,
            "When an author's old socket ends, the one that has followed it still hears the room.",
            detects: .closeRemovesTwins
        ) {
            let twins = ["old", "new"].map { Connect($0, to: room).with(.set(.authorID, Cast.returningAuthor)) }
            inRoom(bob)
            twins[0]
            twins[1].expecting(.setUp) { $0.isPremise = true }
            Step.closing("old")
            Step.waiting(.moment)
            Send(bob, "{welcome back}")
            Receive("new", "{welcome back}").accepted()
        }.needing(.carried(.authorID, by: .connect)),
        Check(
            "room/peer/half-closes", .l3, for: .vanishingPeer,
            "When peers begin to close and do not finish, the rest still hear each other.",
            detects: .deadPeerStopsFanOut
        ) {
            inRoom(alice, bob, dave, carol)
            Step.dropping(bob).applying([.framing(.halfClosed)])
            Step.closing(dave).applying([.framing(.halfClosed)])
            Send(alice, "{at once}")
            Receive(carol, "{at once}").either()
            Step.waiting(.moment)
            Send(alice, "{later}")
            Receive(carol, "{later}").accepted()
        },
        Check(
            "room/peer/misbehaves", .l3, for: .misbehavingPeer, "A peer's broken frames do not harm the rest.",
            detects: .badFrameClosesRoom
        ) {
            inRoom(bob, carol)
            for frame in [
                Send(
                    alice, "", .bytes(.replace([0x82, 0xff, 0x7f] + Bytes(repeating: 0xff, count: 11)))),
                Send(alice, "", .opcode(3)), Send(alice, "", .opcode(0)),
            ] {
                Connect(alice, to: room)
                frame
                Connect(dave, to: room)
                Send(bob, barrier)
                for socket in [carol, dave] { Receive(socket, barrier).accepted() }
            }
        },
        Check(
            "room/peer/stalls", .l3, for: .vanishingPeer, "A peer that stops reading does not hold up the rest.",
            detects: .stalledPeerBlocks
        ) {
            inRoom(alice, "deaf", bob)
            for _ in 1...160 {
                Send(alice, "{message-limit}")
                Receive(bob, "{message-limit}").accepted()
            }
        }.needing(.protocolRelay).needing(.slow),

        Check(
            "room/frames/accept-value", .l4, for: .acceptValue, "The upgrade has the right Sec-WebSocket-Accept.",
            detects: .wrongAcceptValue
        ) {
            // Whether a room takes a second socket is another check's business.
            Connect(alice, to: room).accepted()
            Connect(bob, to: otherRoom).accepted()
        },
        Check(
            "room/frames/ping", .l4, for: .pingFrame, "A ping frame gets a pong frame with the same payload.",
            detects: .pingFrameIgnored
        ) {
            inRoom(alice)
            Send(alice, first, .opcode(9))
            Receive(alice, first, .opcode(10)).accepted()
        },
        Check(
            "room/frames/unmasked", .l4, for: .invalidFrame, "An unmasked frame closes its sender, and is not relayed.",
            detects: .unmaskedFrameAccepted
        ) {
            closesSender(Send(alice, first, .framing(.unmasked)))
        },
        Check(
            "room/frames/reserved-opcode", .l4, for: .invalidFrame, "A reserved opcode closes its sender.",
            detects: .reservedOpcodeIgnored
        ) {
            closesSender(Send(alice, first, .opcode(3)), Send(alice, first, .opcode(11)))
        },
        Check(
            "room/frames/invalid-text", .l4, for: .invalidFrame,
            "Text that is not UTF-8 closes its sender, and is not relayed.",
            detects: .invalidTextRelayed
        ) {
            closesSender(
                Send(alice, first, .edit(.text, .append([0xff]))),
                Send(alice, first, .edit(.text, .append([0xed, 0xa0, 0x80])), .fragments(2)))
        },
        Check(
            "room/frames/too-large", .l4, for: .messageTooLarge,
            "A message one byte over the limit closes its sender, and is not relayed.",
            detects: .messageUnlimited
        ) {
            closesSender(
                Send(alice, "{message-limit}x"), Send(alice, "{message-limit}x", .binary),
                Send(alice, "{message-limit}é", .edit(.text, .skip(1))))
        }.needing(.protocolRelay),
        Check(
            "room/frames/too-large-in-fragments", .l4, for: .fragmentsTooLarge,
            "The limit holds for a whole message, not for each fragment.",
            detects: .limitPerFrame
        ) {
            closesSender(Send(alice, "{message-limit}x", .fragments(4)))
        }.needing(.protocolRelay),

        Check(
            "room/idle/open-socket", .l5, for: .roomInUse, "A room with an open socket is not forgotten.",
            detects: .busyRoomForgotten
        ) {
            inRoom(alice)
            Step.waiting(.roomIdle)
            RegisterRoom(room, .otherSecret).refusedAlone()
            // The idle time starts when the last socket closes, not when it opened.
            Step.waiting(.roomIdle)
            Step.closing(alice)
            RegisterRoom(room, .otherSecret).refused()
        },
        Check(
            "room/idle/recent-connect", .l5, for: .roomInUse, "A connect starts a room's idle time afresh.",
            detects: .connectIsNoActivity
        ) {
            RegisterRoom(room)
            Step.waiting(.roomNearlyIdle)
            Connect(alice, to: room)
            Step.closing(alice)
            Step.waiting(.roomNearlyIdle)
            RegisterRoom(room, .otherSecret).refused()
        },
        Check(
            "room/idle/recent-registration", .l5, for: .roomInUse,
            "Registering a room again starts its idle time afresh.",
            detects: .registrationIsNoActivity
        ) {
            for _ in 1...2 {
                RegisterRoom(room)
                Step.waiting(.roomNearlyIdle)
            }
            Connect(alice, to: room).accepted()
        },
        Check(
            "room/idle/keeps-nonces", .l5, for: .nonceOfIdleRoom, "Forgetting a room does not revive its nonces.",
            detects: .forgettingRevivesNonces
        ) {
            Connect(alice, to: room, .nonce("{n}"), .timestamp("{newest}"))
            Step.closing(alice)
            Step.waiting(.nonceRetention)
            RegisterRoom(room)
            Connect(alice, to: room, .nonce("{n}")).refused()
        }.needing(.forgettableRoom),
    ]
}
