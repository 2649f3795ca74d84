import AttestMint

extension Deviation {
    /// Whether an object that has this deviation already cannot also have the other, as that is meant.
    func masks(_ other: Deviation) -> Bool {
        switch (kind, other.kind) {
        case (.setting(let one, _), .setting(let another, _)): one == another
        // A generation has flags of its own.
        case (.part(.flags, _), .setting(.generation, _)), (.part(.aaguid, _), .on(.otherEnvironment)),
            (.on(.bundleOnly), .on(.otherTeam)), (.on(.rootSignedLeaf), .setting(.chain, _)),
            (.on(.rootSignedLeaf), .on(.selfSignedLeaf)):
            true
        case (.on(.rootSignedLeaf), .on(let choice)): choice.rawValue.contains("intermediate")
        case (.on(.receiptAttestationRoot), .on(let choice)):
            [.receiptAttestationRoot, .receiptOtherRoot].contains(choice)
        default: self == other
        }
    }
}
