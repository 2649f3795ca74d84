/// What becomes of a check at one site.
package struct Plan: Sendable {
    /// With the steps that are played.
    package let check: Check
    /// Set if it is not played.
    package var skip: Skip?
}

extension Stage {
    package func plans(for check: Check) -> [Plan] {
        check.variants(on: config.profile).map { variant in
            Plan(check: reachingWire(variant) ?? variant, skip: skip(variant, isSlowRun: true))
        }
    }
}
