import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    /// Each applies only where the config declares its policy. An edge that is not here is an ordinary check's.
    static let policies: [Check] = [
        Check(
            "policy/one-key", .a12, for: .replacedKey,
            "Once a deviceID has been offered a second key, only one of the two works.",
            detects: .declaredOneKeyIgnored
        ) {
            Request(alice)
            Enrol(bob, .device(of: alice)).either()
            Race(Request(alice), Request(bob, .device(of: alice))).hasOneWinnerAtMost()
            Request(carol).control()
        }.needing(.policy(.oneKeyPerDevice), .carried(.deviceID, by: .enrol)),
        Check(
            "policy/counter/largest-advance", .s10, for: .counterGap,
            "A counter that rises by exactly the bound is accepted.",
            detects: .declaredAdvanceRefused
        ) {
            Request(alice)
            Request(alice, .set(.counter, "{largest-advance}")).accepted()
        }.needing(.policy(.maxCounterAdvance)),
        Check(
            "policy/counter/past-largest-advance", .s4, for: .counterPastBound,
            "A counter that rises by one more than the bound is refused.",
            detects: .declaredAdvanceUnbounded
        ) {
            Request(alice)
            Request(alice, .set(.counter, "{past-largest-advance}")).refusedAlone()
            Request(bob).control()
        }.needing(.policy(.maxCounterAdvance)),
        Check(
            "policy/token-follows", .p7, for: .tokenOfEarlierInstall,
            "Once another install has registered a token, in either environment, the earlier one's pushes stop.",
            detects: .declaredTokenStays
        ) { profile in
            for (earlier, later) in [(bob, carol), (dave, "erin")] {
                let moves = later != carol && profile.namesEnvironment
                Register(earlier, "{at \(earlier)}")
                Register(later, "{at \(later)}", .token(of: earlier)).expecting(.setUp).applying(
                    moves ? [.inSandbox] : [])
                Publish(alice, to: "{at \(earlier)}").reaches(judging: .scope)
                Publish(alice, to: "{at \(later)}").reachesAsPremise([later])
            }
        }.needing(.policy(.tokenFollowsLastInstall), .namedInstall(.register)),
        Check("policy/mac", .a14, for: .refusedMac, "A Mac's attestation is refused.", detects: .declaredMacsServed) {
            Enrol(alice, .macOS27).refused()
        }.needing(.policy(.refusesMacs)),
        Check(
            "policy/other-environment", .a11, for: .declaredApp,
            "A device of the other App Attest environment is accepted.",
            detects: .declaredAppsRefused
        ) {
            Enrol(alice, .set(.appEnvironment, Cast.otherEnvironment)).accepted()
            Request(alice).control()
        }.needing(.policy(.bothEnvironments)),
        Check(
            "policy/other-bundle", .a11, for: .declaredApp,
            "The first and the last of the other bundle IDs are accepted.",
            detects: .declaredAppsRefused
        ) {
            Enrol(alice, .set(.appID, "{first-other-app}")).accepted()
            Enrol(bob, .set(.appID, "{last-other-app}")).accepted()
            Request(bob).control()
        }.needing(.policy(.otherBundleIDs)),
        Check(
            "policy/team-as-prefix", .a7, for: .otherApp,
            "An App ID that starts with the team ID, and not the prefix, is refused.",
            detects: .declaredPrefixOptional
        ) {
            Enrol(alice, .set(.appID, "{team-as-prefix}")).refusedAlone()
            Enrol(bob).control()
        }.needing(.policy(.appIDPrefix)),
    ]
}
