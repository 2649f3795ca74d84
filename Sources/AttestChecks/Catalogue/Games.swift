import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let nearSecrets = [Edit.flip(-1), .flip(0), .transpose].map { Change.edit(.secret, $0) }
    static let wrongLengthSecrets = [Edit.cut(31), .cut(16), .append([7]), .fill(32, [1, 2]), .empty].map {
        Change.edit(.secret, $0)
    }
    static let repeatedByteSecrets = [0x00, 0xff, 0x41].map { Change.edit(.secret, .fill(32, [$0])) }
    /// A secret whose text has - and _, one that starts with a zero byte, and one that is nearly one byte repeated.
    static let unusualSecrets = [
        Edit.overwrite(0, [0xfb, 0xef, 0xff]), .overwrite(0, [0]),
        .overwrite(0, [UInt8](repeating: 7, count: 31) + [8]),
    ].map { Change.edit(.secret, $0) }

    static let gameRegistration: [Check] = [
        Check(
            "game/register/second-secret", .p1, for: .secondGameSecret,
            "A game's secret cannot be replaced, by another install or by the first.", detects: .gameSecretReplaced
        ) {
            RegisterGame(alice, game)
            RegisterGame(bob, game, .otherSecret).refused()
            RegisterGame(alice, game, .otherSecret).refused()
        },
        Check(
            "game/register/first-secret-stays", .p1,
            "After a refused second secret, the first still signs and the second does not.",
            detects: .gameConflictStillWrites
        ) {
            RegisterGame(alice, game)
            RegisterGame(bob, game, .otherSecret).unapplied()
        },
        Check(
            "game/register/near-secret", .p1, for: .nearGameSecret,
            "A second secret that differs in one bit is refused.",
            detects: .gameSecretHalfCompared
        ) {
            RegisterGame(alice, game)
            RegisterGame(bob, game).refused(each: nearSecrets)
        },
        Check(
            "game/register/same-secret", .p1, for: .sameGameSecret,
            "A game's own secret is accepted again, from any install.",
            detects: .sameGameSecretRefused
        ) {
            RegisterGame(alice, game)
            RegisterGame(alice, game).accepted()
            RegisterGame(bob, game).accepted()
        },
        Check(
            "game/register/race", .p1, for: .racedGameSecret, "Of concurrent first secrets, one at most is accepted.",
            detects: .gameRace
        ) {
            for round in 1...3 {
                Race { RegisterGame("install \($0)", "{game \(round)}").with(.set(.secret, "{secret \($0)}")) }
                    .hasOneWinnerAtMost()
            }
            RegisterGame("install 1", game).control()
        },
        Check(
            "game/register/race-winner-stays", .p1, for: .racedGameSecret,
            "After a race, the secret that was accepted is the one that signs.",
            detects: .gameRaceLoserStored
        ) {
            for id in (1...3).map({ "{game \($0)}" }) {
                Race { RegisterGame("install \($0)", id).with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
                Publish("install 1", to: home, in: id, .acknowledgedSecret).accepted()
            }
        },
        Check(
            "game/register/wrong-length", .p8, for: .gameSecretOfWrongLength,
            "A game secret that is not 32 bytes is refused.",
            detects: .gameSecretAnyLength
        ) {
            RegisterGame(alice, game).refused(each: wrongLengthSecrets)
        }.needing(.convention),
        Check(
            "game/register/one-byte-repeated", .p8, for: .plainGameSecret,
            "A game secret that is one byte repeated is refused; one that only looks odd is not.",
            detects: .gameSecretOnlyZeroRefused, .oddGameSecretRefused, .weakGameSecretAccepted
        ) {
            RegisterGame(alice, game).refused(each: repeatedByteSecrets)
            for (index, secret) in unusualSecrets.enumerated() {
                RegisterGame(alice, "{game \(index)}", secret).accepted()
                Publish(alice, to: home, in: "{game \(index)}", secret).accepted()
            }
        }.needing(.convention),

    ]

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
