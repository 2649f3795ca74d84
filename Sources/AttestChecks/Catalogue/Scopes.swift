import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    private static let hundred = (1...100).map { "{address \($0)}" }

    static let scopes: [Check] = [
        Check(
            "publish/scope/other-game", .p3, for: .addressOfOtherGame,
            "One game's secret does not reach the same address in another game.",
            detects: .addressesUnscoped
        ) {
            RegisterGame(bob, otherGame)
            Register(bob, home, in: otherGame)
            Publish(alice, to: home, in: game).reaches(judging: .scope)
            Register(carol, home, in: game)
            Publish(alice, to: home, in: game).reaches(carol, judging: .scope)
        },
        Check(
            "publish/scope/account-to-game", .p3, for: .addressOfOtherScope,
            "A publish without a credID reaches no game's address.",
            detects: .accountReachesGames
        ) { profile in
            Register(bob, home, in: game)
            if !profile.hasAccountScope {
                Publish(alice, to: home, .omit(.credID)).expecting(.either) {
                    $0.delivery = Delivery([], focus: .scope)
                }
            }
            Publish(alice, to: home).reaches(judging: .scope)
            Register(carol, home)
            Publish(alice, to: home).reaches(carol, judging: .scope)
        },
        Check(
            "publish/scope/game-to-account", .p3, for: .addressOfOtherScope,
            "A game's secret does not reach an account address.",
            detects: .gameReachesAccount
        ) { profile in
            Register(bob, home)
            if !profile.hasAccountScope { Register(dave, home, .omit(.credID)).either() }
            Publish(alice, to: home, in: game).reaches(judging: .scope)
            Register(carol, home, in: game)
            Publish(alice, to: home, in: game).reaches(carol, judging: .scope)
        },
        Check(
            "publish/scope/every-address", .p3, for: .addressesOfSeveralScopes,
            "The scope holds for every address of the list, not only the first or last.",
            detects: .onlyFirstAddressScoped
        ) {
            Register(bob, all: [Address(home, in: game), Address("{last}", in: game)])
            Register(carol, away, in: otherGame)
            Publish(alice, toAll: [home, away, "{last}"], in: game).reaches(bob, judging: .scope)
        },
        Check(
            "publish/scope/only-named", .p3, for: .unnamedAddress,
            "A publish does not reach the game's other addresses.",
            detects: .publishReachesWholeScope, .publishReachesEveryone
        ) {
            Register(bob, home, in: game)
            Register(carol, away, in: game)
            Publish(alice, to: home, in: game).reaches(bob, judging: .scope)
        }.inAnyScope,
        Check(
            "publish/scope/near-address", .p3, for: .nearAddress, "An address is not a prefix or a pattern for others.",
            detects: .addressMatchedWithLike
        ) { profile in
            Register(bob, home, in: game)
            if profile.keeps(.payloads), profile.hasGames {
                Register(
                    carol,
                    all: [
                        Address("{home}2", in: game), Address("{away}x{away}", in: game), Address("x{home}", in: game),
                        Address(home, in: "{game}2"),
                    ])
                Publish(alice, toAll: [home, "{away}_{away}"], in: game).reaches(bob, judging: .scope)
            } else {
                Register(carol, all: ["{home}2", away].map { Address($0, in: game) })
                Publish(alice, toAll: [home, "{away}2"], in: game).reaches(bob, judging: .scope)
            }
        }.inAnyScope.needing(.freeIdentifier(.address)),
        Check(
            "publish/scope/of-each-entry", .p3, for: .scopeOfEachEntry,
            "Each address of a registration keeps its own scope.",
            detects: .firstEntrysScopeForAll
        ) {
            Register(bob, all: [Address(home, in: game), Address(away, in: otherGame), Address("{third}")])
            Publish(alice, toAll: [away, "{third}"], in: game).reaches(judging: .scope)
            Publish(alice, toAll: [home, "{third}"], in: otherGame).reaches(judging: .scope)
            Publish(alice, to: away, in: otherGame).reaches(bob, judging: .scope)
        },

        Check(
            "publish/reach/every-address", .p4, for: .severalAddresses,
            "A publish reaches each address that it names, past one that nobody holds.",
            detects: .onlyFirstAddressReached
        ) {
            Register(bob, home, in: game)
            Register(carol, away, in: game)
            Publish(alice, toAll: [home, unknown, away], in: game).reaches(bob, carol)
        }.inAnyScope,
        Check(
            "publish/reach/hundredth", .p4, for: .hundredthAddress,
            "Lists of 100 addresses are registered and resolved to their end.",
            detects: .listCappedAt50
        ) {
            Register(bob, all: hundred.map { Address($0, in: game) }).accepted()
            Register(carol, hundred[99], in: game)
            Publish(alice, toAll: hundred, in: game).reaches(bob, carol)
            Publish(alice, to: hundred[99], in: game).reaches(bob, carol)
        }.needing(.convention),
        Check(
            "publish/reach/every-holder", .p4, for: .severalHolders,
            "A publish reaches every install that holds the address.",
            detects: .oneHolderPerAddress
        ) {
            let holders = (1...12).map { "holder \($0)" }
            for install in holders { Register(install, home, in: game) }
            Publish(alice, to: home, in: game).expecting(.accepted) {
                $0.delivery = Delivery(holders, focus: .everything)
            }
        }.inAnyScope,
        Check(
            "publish/reach/raced-holders", .p4, for: .racedHolders,
            "Installs that register one address at the same moment are all reached.", detects: .registrationRace
        ) {
            for install in [bob, carol] { Register(install, away) }
            Publish(alice, to: away).reachesAsPremise([bob, carol], judging: .arrivals)
            Race { Register("holder \($0)", home) }
            Publish(alice, to: home).expecting(.setUp) {
                $0.delivery = Delivery((1...8).map { "holder \($0)" }, focus: .arrivals)
            }
        },
        Check(
            "publish/reach/sender", .p4, for: .sendersOwnAddress, "A publish reaches its sender too.",
            detects: .senderExcluded
        ) {
            Register(alice, all: [Address(home, in: game), Address(home)])
            Publish(alice, to: home, in: game).reaches(alice)
            Publish(alice, to: home).reaches(alice)
        }.inAnyScope,
        Check(
            "publish/reach/once", .p4, for: .holderOfSeveralAddresses,
            "A token gets one push, however many addresses, installs and registrations lead to it.",
            detects: .duplicatesNotMerged
        ) {
            Register(bob, all: [Address(home, in: game), Address(away, in: game)])
            Register(bob, home, in: game)
            Register(carol, home, in: game, .token(of: bob))
            Publish(alice, toAll: [home, away, home], in: game).reaches(bob)
        }.inAnyScope,
        Check(
            "publish/reach/token-in-both-environments", .p4, for: .tokenInBothEnvironments,
            "One token in two environments is two recipients.",
            detects: .mergedByTokenAlone
        ) {
            Register(bob, home, in: game)
            Register(carol, home, in: game, .token(of: bob), .inSandbox)
            Publish(alice, to: home, in: game).reaches(bob, carol)
        }.inAnyScope.needing(.namedInstall(.register)),
        Check(
            "publish/reach/earlier-addresses", .p4, for: .earlierAddresses,
            "Registering adds to an install's addresses, in any scope.",
            detects: .registrationReplacesAddresses
        ) {
            Register(bob, home, in: game)
            Register(bob, away, in: game)
            Register(bob, home)
            for address in [home, away] { Publish(alice, to: address, in: game).reaches(bob) }
            Publish(alice, to: home).reaches(bob)
        }.inAnyScope,
        Check(
            "publish/reach/registered-before-game", .p4, for: .addressBeforeGame,
            "An address can be registered before its game is.",
            detects: .registrationNeedsGame
        ) {
            Register(bob, home, in: game).accepted()
            Publish(alice, to: home, in: game).reaches(bob)
        },
        Check(
            "publish/reach/nobody", .p4, for: .unheldAddress,
            "A publish that resolves nobody is accepted, with 0 recipients.",
            detects: .emptyPublishRefused
        ) {
            Register(bob, away)
            Publish(alice, to: home, in: game).reaches()
            Publish(alice, to: home).reaches()
        }.inAnyScope,
        Check(
            "publish/reach/long-token", .p4, for: .longToken, "A token of 200 digits is registered, and used whole.",
            detects: .tokenLengthFixed
        ) {
            Register(bob, home, .set(.token, "00{bob}{carol}{dave}abcdef")).accepted()
            Publish(alice, to: home).reaches(bob)
        }.needing(.convention),
    ]
}
