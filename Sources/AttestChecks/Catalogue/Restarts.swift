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
    ]
}
