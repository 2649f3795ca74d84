/// What becomes of a check at one site.
package struct Plan: Sendable {
    /// With the steps that are played.
    package let check: Check
    /// Set if it is not played.
    package let skip: Skip?
    /// Why some of its cases are not played.
    let leftOut: Skip?
    /// False where no device can enrol, or no valid request may be sent. Only its forgeries are then left.
    let hasControls: Bool
}
