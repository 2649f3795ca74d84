import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let restarts: [Check] = [
        Check(
            "restart/keys", .t1, for: .keyAfterRestart, "An enrolled key survives a kill.", detects: .installsInMemory
        ) {
            Enrol(alice)
            Step.restarting
            Request(alice).accepted()
        },
        Check(
            "restart/counters", .t1, for: .counterAfterRestart, "A counter survives a kill.", detects: .countersInMemory
        ) {
            Request(alice, .counter(10))
            Step.restarting
            Request(alice, .counter(10)).refused()
        },
        Check(
            "restart/game-secrets", .t1, for: .gameSecretAfterRestart, "A game's secret survives a kill.",
            detects: .secretsInMemory
        ) {
            RegisterGame(alice, game)
            Step.restarting
            RegisterGame(alice, game, .otherSecret).refusedAlone()
            Publish(alice, to: home, in: game).accepted()
        },
        Check(
            "restart/room-secrets", .t1, for: .roomSecretAfterRestart, "A room's secret survives a kill.",
            detects: .secretsInMemory
        ) {
            RegisterRoom(room)
            Step.restarting
            RegisterRoom(room, .otherSecret).refusedAlone()
            Connect(alice, to: room).accepted()
        },
        Check(
            "restart/registrations", .t1, for: .addressAfterRestart,
            "Addresses, and the token and environment that were registered last, survive a kill.",
            detects: .addressesInMemory
        ) {
            Enrol(alice)
            Register(bob, home)
            Register(bob, away, in: game, .token(of: carol), .inSandbox)
            for _ in 1...2 { Step.restarting }
            Publish(alice, to: home).reaches(bob, judging: .everything)
            Publish(alice, to: away, in: game).reaches(bob, judging: .everything)
        }.inAnyScope,
        Check(
            "restart/deletions", .t1, for: .deletionAfterRestart, "A deletion survives a kill.",
            detects: .deletionsInMemory
        ) {
            for install in [alice, bob] { Register(install, home) }
            Unregister(bob, home)
            Step.restarting
            Publish(alice, to: home).reaches(alice, judging: .scope)
        },
        Check(
            "restart/challenges", .t2, for: .challengeAfterRestart, "A spent challenge stays spent after a kill.",
            detects: .spentChallengesInMemory
        ) {
            Enrol(alice, .set(.challenge, "held"))
            Step.restarting
            Enrol(bob, .set(.challenge, "held")).with(.device(of: alice)).refused()
        },
        Check(
            "restart/request-nonces", .t2, for: .requestNonceAfterRestart,
            "A request's nonce stays spent after a kill.",
            detects: .noncesInMemory
        ) {
            Request(alice, .nonce("{n}"))
            Step.restarting
            Request(alice, .nonce("{n}")).refused()
        },
        Check(
            "restart/room-nonces", .t2, for: .roomNonceAfterRestart, "A connect's nonce stays spent after a kill.",
            detects: .noncesInMemory
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            Step.restarting
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "restart/message-nonces", .t2, for: .messageNonceAfterRestart,
            "A signed message's nonce stays spent after a kill.",
            detects: .noncesInMemory
        ) {
            Message("hello", .nonce("{n}"))
            Step.restarting
            Message("hello", .nonce("{n}")).refused()
        },
    ]
}
