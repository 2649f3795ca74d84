import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let publishing: [Check] = [
        Check(
            "publish/unknown-game", .p2, for: .unknownGame, "A publish to a game that is not registered is refused.",
            detects: .unknownGameSkipsCheck
        ) {
            Register(bob, home, in: unknown)
            Publish(alice, to: home, in: unknown).refusedAlone()
            Publish(alice, to: home, in: unknown, .omit(.mac)).refusedAlone()
            Publish(alice, to: home, in: game).control()
        },
        Check(
            "publish/unknown-game/default-key", .p2, for: .unknownGame,
            "A missing secret does not fall back to an empty or default key.",
            detects: .unknownGameHasEmptySecret
        ) {
            for key in MACs.defaultKeys { Publish(alice, to: home, in: unknown, key).refusedAlone() }
            Publish(alice, to: home, in: game).control()
        },
        Check(
            "publish/refused/registers-nothing", .p2, for: .unknownGame, "A refused publish does not claim its credID.",
            detects: .publishRegistersGame
        ) {
            Publish(alice, to: home, in: unknown, .otherSecret, .member("secret", "{secret}")).refusedAlone()
            Publish(alice, to: home, in: unknown, .otherSecret).refusedAlone()
            Publish(alice, to: home, in: game).control()
        },
        Check(
            "publish/refused/sends-nothing", .p2, for: .pushOfRefusal, "A refused publish sends no push.",
            detects: .sendsBeforeChecking
        ) {
            Register(bob, all: [Address(home, in: game), Address(home, in: unknown)])
            Publish(alice, to: home, in: game, .otherSecret).unapplied()
            Publish(alice, to: home, in: unknown).unapplied()
            Publish(alice, to: home, in: game).reaches(bob, judging: .scope)
        },

        Check(
            "publish/account/needs-no-game", .p5, for: .accountKind,
            "Both account kinds are accepted with no credID and no game signature.", detects: .accountKindsNeedGame
        ) {
            Register(bob, home)
            for kind in ["accountJoined", "accountSeen"] { Publish(alice, to: home, .set(.kind, kind)).accepted() }
        }.needing(.convention),
        Check(
            "publish/account/other-kind", .p6, "Any other kind is refused without a credID.",
            detects: .anyKindWithoutGame
        ) {
            Publish(alice, to: home, .set(.kind, "move")).refused()
        }.needing(.convention),
        Check(
            "publish/account/near-kind", .p6, "A kind that only resembles an account kind is refused without a credID.",
            detects: .accountKindsByPrefix
        ) {
            Publish(alice, to: home).refused(
                each: ["accountDeleted", "accountSeen2", "ACCOUNTSEEN", "account", "Seen", "constructor"].map {
                    .set(.kind, $0)
                })
        }.needing(.convention),
        Check(
            "publish/account/empty-cred-id", .p6, for: .emptyCredID,
            "An empty or null credID is refused, in a publish and in a list.",
            detects: .emptyCredIdIsAccount
        ) {
            let empty: [Change] = [.type(.credID, "\"\""), .type(.credID, "null")]
            Publish(alice, to: home).refused(each: empty)
            Register(alice, all: [Address(home), Address(away)]).refused(each: empty)
            Unregister(alice, all: [Address(home), Address(away)]).refused(each: empty)
        }.needing(.convention),
    ]
}
