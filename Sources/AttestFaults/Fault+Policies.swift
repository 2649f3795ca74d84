// A server that does not keep to a policy that its settings declare.

extension Fault {
    package static let declaredOneKeyIgnored = Fault(
        "declared-one-key-ignored", .a12, "A deviceID keeps its old key beside the new, against the policy.")
    package static let declaredAdvanceRefused = Fault(
        "declared-advance-refused", .s10, "A counter may rise by only half of the declared bound.")
    package static let declaredAdvanceUnbounded = Fault(
        "declared-advance-unbounded", .s4, "A counter may rise past the declared bound.")
    package static let declaredMacsServed = Fault("declared-macs-served", .a14, "A Mac enrols, against the policy.")
    package static let declaredAppsRefused = Fault(
        "declared-apps-refused", .a11, "The other declared bundle IDs, and the other environment, are refused.")
    package static let declaredPrefixOptional = Fault(
        "declared-prefix-optional", .a7, "The team ID is taken in the place of the App ID's prefix.")

    /// They show only where the policies are declared.
    static let policies: [Fault] = [
        declaredOneKeyIgnored, declaredAdvanceRefused, declaredAdvanceUnbounded, declaredMacsServed,
        declaredAppsRefused, declaredPrefixOptional,
    ]
}
