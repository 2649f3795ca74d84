import AttestCoding
import AttestCrypto
import AttestVerify

// The choices that a server may make, each of which a setting turns on.

extension Service {
    /// Whether a policy allows what the verifier, which knows one app and one environment, has refused.
    func policyAllows(_ step: Examination.Step) -> Bool {
        switch step.reason {
        case .appIDMismatch:
            let others = has(.declaredAppsRefused) ? [] : settings.otherAppIDs
            let byTeam = has(.declaredPrefixOptional) ? ["\(settings.teamID).\(settings.bundleID)"] : []
            return (others + byTeam).contains { sha256($0.bytes) == step.actual }
        case .environmentMismatch:
            let aaguids = ["appattest\0\0\0\0\0\0\0", "appattestdevelop"].map(\.bytes)
            return settings.acceptsBothEnvironments && !has(.declaredAppsRefused) && aaguids.contains(step.actual)
        default: return false
        }
    }

    /// A Mac's extensions map has no bundle version.
    func requireServedPlatform(_ authData: AuthenticatorData?) throws {
        let isMac = authData?.category != nil && authData?.bundleVersion == nil
        try require(!isMac || !settings.refusesMacs || has(.declaredMacsServed), 403, "unsupported-device")
    }

    func requireBoundedAdvance(from stored: UInt32, to counter: UInt32) throws {
        guard let bound = settings.maxCounterAdvance, !has(.declaredAdvanceUnbounded) else { return }
        let allowed = has(.declaredAdvanceRefused) ? bound / 2 : bound
        try require(Int(counter) - Int(stored) <= allowed, 403, "counter-too-far-ahead")
    }
}
