import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    static let registrations: [Check] = [
        Check(
            "unregister/removes", .p7, for: .deletion,
            "Every address of a deletion is removed, and can be registered again.",
            detects: .unregisterFirstOnly
        ) {
            let addresses = [Address(home, in: game), Address(away, in: game), Address(home)]
            Register(bob, all: addresses)
            Register(bob, all: addresses)
            Unregister(bob, all: addresses)
            Publish(alice, toAll: [home, away], in: game).reaches(judging: .everything)
            Publish(alice, to: home).reaches(judging: .everything)
            Register(bob, home)
            Publish(alice, to: home).reaches(bob, judging: .everything)
        }.inAnyScope,
        Check(
            "unregister/only-its-scope", .p7, for: .deletionInOtherScope,
            "A deletion leaves the same address in other scopes.",
            detects: .unregisterIgnoresScope
        ) {
            Register(
                bob, all: [home, away].flatMap { [Address($0, in: game), Address($0, in: otherGame), Address($0)] })
            Unregister(bob, all: [Address(home, in: otherGame), Address(away)])
            for address in [home, away] { Publish(alice, to: address, in: game).reaches(bob, judging: .everything) }
            Publish(alice, to: home).reaches(bob, judging: .everything)
        },
        Check(
            "unregister/only-its-install", .p7, for: .deletionByOtherInstall,
            "A deletion leaves other installs' addresses, whether or not the caller holds them.",
            detects: .unregisterIgnoresInstall
        ) {
            Register(bob, all: [Address(home), Address(away)])
            Register(carol, home)
            Unregister(carol, all: [Address(home), Address(away)])
            for address in [home, away] { Publish(alice, to: address).reaches(bob, judging: .everything) }
        }.needing(.namedInstall(.unregister)),
        Check(
            "unregister/not-its-own", .p7, for: .deletionByOtherInstall,
            "An install cannot delete an address that only another holds.",
            detects: .unregisterIgnoresInstall
        ) { profile in
            Register(bob, home)
            Register(carol, away)
            Unregister(carol, home).either()
            if profile.sends(.token, in: .unregister) { Unregister(carol, home).with(.token(of: bob)).either() }
            Publish(alice, to: home).reaches(bob, judging: .everything)
        }.needing(.namedInstall(.unregister)),
        Check(
            "unregister/only-its-key", .p7, for: .deletionByOtherKey,
            "A deletion leaves the addresses of another install with the same deviceID or token.",
            detects: .unregisterIgnoresInstall
        ) {
            Register(bob, home)
            Enrol(carol, .device(of: bob))
            Register(carol, home, .token(of: bob))
            Unregister(carol, home)
            Publish(alice, to: home).reaches(bob, judging: .everything)
        },
        Check(
            "unregister/only-named", .p7, for: .deletionOfOtherAddress,
            "A deletion leaves the install's other addresses.",
            detects: .unregisterRemovesAll
        ) { profile in
            let kept = [away] + (profile.keeps(.identifiers) ? ["{home}2", "{home^}"] : [])
            Register(bob, all: ([home] + kept).map { Address($0, in: game) })
            Unregister(bob, home, in: game)
            for address in kept { Publish(alice, to: address, in: game).reaches(bob, judging: .everything) }
        }.inAnyScope,
        Check(
            "unregister/not-held", .p7, for: .deletionOfUnheldAddress,
            "Deleting an address that the install does not hold is accepted.",
            detects: .unheldAddressRefused
        ) { profile in
            Unregister(alice, home).accepted()
            Register(alice, away)
            Unregister(alice, home, in: profile.keeps(.addresses) ? unknown : game).accepted()
        }.inAnyScope,
        Check(
            "register/own-token-only", .p7, for: .tokenOfOtherKey,
            "An install's token does not replace that of another with the same deviceID.", detects: .tokenStoredByDevice
        ) {
            Register(bob, home)
            Enrol(carol, .device(of: bob))
            Register(carol, away, .inSandbox)
            Publish(alice, to: home).reaches(bob, judging: .everything)
            Publish(alice, to: away).reaches(carol, judging: .everything)
        },
        Check(
            "register/known-token", .p7, for: .knownToken,
            "Registering another install's token takes nothing from that install.",
            detects: .tokenTakenFromOthers
        ) {
            Register(bob, home)
            Register(carol, away, .token(of: bob), .inSandbox)
            Register(carol, away)
            Publish(alice, to: home).reaches(bob, judging: .everything)
        }.needing(.namedInstall(.register)),

        Check(
            "register/environment/missing", .e1, for: .valueLeftOut,
            "A missing environment is refused, also when one was registered before.", detects: .environmentDefaulted
        ) {
            for _ in 1...2 {
                Register(alice, home).refused(each: [
                    .omit(.environment), .type(.environment, "null"), .set(.environment, ""),
                ])
            }
        },
        Check(
            "register/environment/other", .e1, "Only the exact words sandbox and production are environments.",
            detects: .environmentDefaulted
        ) { profile in
            // Another design may have other spellings of the two.
            let spellings = ["development", "Production", "SANDBOX", "prod", "sandbox2", "production ", "sandbox\n"]
            let words = (profile.keeps(.wire) ? spellings : ["elsewhere"]) + ["constructor"]
            Register(alice, home).refused(
                each: words.map { .set(.environment, $0) } + (profile.keeps(.wire) ? [.type(.environment, "true")] : [])
            )
        },
        Check(
            "push/environment/sandbox", .e2, for: .eachEnvironment,
            "A sandbox install's pushes go to the sandbox alone.",
            detects: .allToProduction
        ) {
            Register(bob, all: [Address(home, in: game), Address(home)], .inSandbox)
            Publish(alice, to: home, in: game).reaches(bob, judging: .destination)
            Publish(alice, to: home).reaches(bob, judging: .destination)
        }.inAnyScope,
        Check(
            "push/environment/production", .e2, for: .eachEnvironment,
            "A production install's pushes go to production alone, whatever the sender's environment.",
            detects: .allToSandbox
        ) {
            Register(bob, all: [Address(home, in: game), Address(home)])
            Register(alice, away, .inSandbox)
            Publish(alice, to: home, in: game).reaches(bob, judging: .destination)
            Publish(alice, to: home).reaches(bob, judging: .destination)
        }.inAnyScope,
        Check(
            "push/environment/mixed", .e2, for: .eachEnvironment,
            "Each recipient of one publish gets its own environment.",
            detects: .firstRecipientsHost
        ) {
            Register(bob, home, .inSandbox)
            Register(carol, away)
            Publish(alice, toAll: [home, away]).reaches(bob, carol, judging: .destination)
        },
        Check(
            "push/environment/changed", .e2, for: .changedTarget,
            "The environment that was registered last holds, for earlier addresses too.", detects: .firstEnvironmentKept
        ) { profile in
            let later = profile.laterAddress
            Register(bob, home, .inSandbox)
            Publish(alice, to: home).reaches(bob, judging: .destination)
            Register(bob, later)
            Publish(alice, to: home).reaches(bob, judging: .destination)
            Register(bob, home, .inSandbox)
            Publish(alice, to: later).reaches(bob, judging: .destination)
        }.needing(.namedInstall(.register)),
        Check(
            "push/token/changed", .e2, for: .changedTarget,
            "The token that was registered last holds, for earlier addresses too.",
            detects: .firstTokenKept
        ) { profile in
            Register(bob, home, in: game)
            Publish(alice, to: home, in: game).reaches(bob, judging: .destination)
            Register(bob, profile.laterAddress, in: profile.keeps(.payloads) ? nil : game, .token(of: carol))
            Publish(alice, to: home, in: game).reaches(bob, judging: .destination)
        }.inAnyScope.needing(.namedInstall(.register)),
        Check(
            "push/environment/no-fallback", .e2, for: .refusedEnvironment,
            "A push that APNs refuses is not tried in the other environment.",
            detects: .otherHostTriedOnError
        ) {
            Register(bob, home)
            Register(carol, away, .inSandbox)
            for install in [bob, carol] { Step.apns(answers: .error(.badDeviceToken), for: install) }
            for (install, address) in [(bob, home), (carol, away)] {
                Publish(alice, to: address).reaches(install, judging: .destination)
            }
        },
    ]
}

extension Profile {
    /// What an install that holds `home` registers with its new token. Another design may keep a token for each address.
    fileprivate var laterAddress: String { keeps(.addresses) ? away : home }
}
