import AttestMint
import AttestRunner
import AttestScenario

// What a server falls back on when a setting or a secret is missing.

extension Catalogue {
    private static let leakedKey = Change.macKey("{leaked-key}")

    static let configuration: [Check] = [
        // A start command may give the test root in a way of its own, so the chain that is tried is under another.
        Check(
            "restart/without-root", .a17,
            "A server whose root is unset or empty, or its file blank or gone, does not start, or still refuses a foreign chain.",
            detects: .noRootFailsOpen
        ) {
            Enrol(alice, .otherRoot).premise()
            for lack in MissingRoot.allCases {
                Step(.restart, "", [.root: lack.rawValue])
                Enrol(alice, .otherRoot).refusedAlone()
            }
            Step.restarting
            Enrol(bob).control()
        },
        Check(
            "publish/signature/leaked-key", .p2, for: .leakedSecret,
            "A key that an old build shipped signs for no game, known or not.",
            detects: .leakedKeySignsGames
        ) {
            Publish(alice, to: home, in: unknown, leakedKey).refusedAlone()
            Publish(alice, to: home, in: game, leakedKey).refused()
        }.needing(.anyLeakedKey),
        Check(
            "room/connect/unregistered-leaked-key", .r2, for: .leakedSecret,
            "A key that an old build shipped opens no unregistered room.",
            detects: .leakedKeyIsFallback
        ) {
            Connect(alice, to: unknown, leakedKey).refusedAlone()
            Connect(alice, to: room).control()
        }.needing(.anyLeakedKey, .registeredRooms),
        Check(
            "room/connect/leaked-key", .r3, for: .leakedSecret,
            "A key that an old build shipped does not stand in for a room's secret.",
            detects: .leakedKeyOpensRooms
        ) {
            Connect(alice, to: room, leakedKey).refused()
        }.needing(.anyLeakedKey),
        Check(
            "message/default-key", .m1, for: .defaultKey,
            "A message under a key that a missing setting turns into is refused.",
            detects: .macUnchecked
        ) {
            Message().refused(each: MACs.defaultKeyTexts.map(Change.macKey))
        },
    ]
}
