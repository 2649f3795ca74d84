import AttestMint
import AttestRunner
import AttestScenario

// The opening handshake. Many servers take it outside their framework, where no error handler stands behind it.

extension Catalogue {
    private static let oddTargets: [Change] = [
        "//", "///", "/\\", "//[", "//a:b:c", "http://[", "http://a:99999/", "*",
    ]
    .map { .edit(.path, .text($0)) }

    private static let oddHeaders: [Change] = [
        .header("Host", "["), .header("Host", "a b"), .header("Host", ""), .header("Host", nil),
        .header("Origin", "null"), .header("Origin", "://"), .header("Cookie", "a=%; =; b"),
        .header("X-Forwarded-For", ", ,"), .header("Sec-WebSocket-Protocol", ", a b,"),
        .header("Sec-WebSocket-Extensions", "constructor; __proto__="),
        .header("Sec-WebSocket-Extensions", "permessage-deflate; client_max_window_bits=99; server_max_window_bits"),
        .framing(.manyHeaders),
    ]

    static let upgrades: [Check] = [
        Check(
            "input/room/odd-target", .g1, for: .oddUpgradeTarget,
            "An upgrade whose target is no usable URL does not crash the server.",
            detects: .upgradeErrorUnhandled
        ) {
            for target in oddTargets { Connect(alice, to: room, target).either() }
            Connect(alice, to: room).control()
        },
        Check(
            "input/room/odd-headers", .g1, for: .oddUpgradeHeaders,
            "An upgrade with a header that cannot be parsed does not crash the server.",
            detects: .upgradeErrorUnhandled
        ) {
            for header in oddHeaders { Connect(alice, to: room, header).expecting(.either) { $0.mayClose = true } }
            Connect(alice, to: room).control()
        },
        Check(
            "room/handshake/invalid", .l4, for: .invalidHandshake,
            "A request that is no valid opening handshake is not upgraded.",
            detects: .invalidHandshakeUpgraded
        ) {
            // `Connection` is not among them, since a proxy writes that header itself.
            Connect(alice, to: room).refused(
                each: [
                    .header("Sec-WebSocket-Key", nil), .header("Sec-WebSocket-Key", "short"),
                    .header("Sec-WebSocket-Version", "99"), .header("Sec-WebSocket-Version", nil),
                    .header("Upgrade", "other"), .header("Upgrade", nil),
                    .edit(.method, .text("POST")),
                ], orClosed: true)
        },
        Check(
            "room/handshake/reply", .l4, for: .invalidUpgradeReply,
            "The server's 101 is one that a strict client accepts.",
            detects: .bareUpgrade, .extensionUnasked
        ) {
            Connect(alice, to: room).expecting(.accepted) { $0.isStrict = true }
        },
        Check(
            "room/frames/from-server", .l4, for: .invalidServerFrame,
            "The server's frames are ones that a strict client accepts.",
            detects: .framesMasked, .reservedBitSet, .longFrameLengths
        ) {
            for socket in [alice, bob] { Connect(socket, to: room) }
            for text in ["{short message}", "{long message}{x*200}"] {
                Send(alice, text)
                Receive(bob, text).expecting(.accepted) { $0.isStrict = true }
            }
        },
    ]
}
