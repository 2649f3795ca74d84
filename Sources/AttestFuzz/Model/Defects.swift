import AttestMint
import AttestRules
import AttestRunner
import AttestScenario

// The defects that the fuzzer's deviations come to, so that its failures find the mistakes that the checks' do.

extension Switch {
    /// Nil where it is sound, or its rule says all.
    var defect: Defect? {
        switch self {
        case .otherRoot, .forgedIntermediate, .selfSignedIntermediate: .foreignRoot
        case .goldenRoot: .publicTestRoot
        case .systemRoot, .receiptRoot: .otherTrustedRoot
        case .forgedLeaf, .selfSignedLeaf: .forgedLeaf
        case .leafExpired, .leafNotYetValid, .intermediateExpired, .intermediateNotYetValid: .outdatedCertificate
        case .otherLeafKey: .otherLeafKey
        case .p384Leaf: .otherCurve
        case .receiptOtherRoot, .receiptAttestationRoot: .receiptUnderOtherRoot
        case .receiptOtherApp: .receiptOfOtherApp
        case .receiptOtherLeaf: .receiptOfOtherKey
        case .receiptStale: .staleReceipt
        case .receiptFuture: .futureReceipt
        case .receiptTampered: .tamperedReceipt
        case .otherKey: .forgedAssertion
        case .zeroSignature: .unreadableSignature
        case .unsignedCounter: .movedAssertion
        case .nonceAsDigest: .nonceAsDigest
        case .rawSignature, .berSignature: .signatureNotDER
        case .highS: .highS
        case .shortR, .shortS: .shortSignature
        case .longLivedLeaf: .longLivedLeaf
        case .otherBundle, .otherTeam, .bundleOnly, .otherEnvironment, .otherCOSEKey, .rootSignedLeaf, .unknownKey,
            .reversedKeys, .longLengths, .indefiniteLengths, .receiptOtherSigner, .leafSHA384, .unknownExtension,
            .iPhonePolicy, .noNonce, .nonceElsewhere, .intermediateNotCA, .intermediateUnconstrained:
            nil
        }
    }
}

extension Forgery {
    var defect: Defect {
        switch self {
        case .missing, .empty: .missingCredential
        case .changedStart, .changedMiddle, .changedEnd, .extended, .wideBytes, .wideCharacters: .changedCredential
        case .ownPublicKey, .ownSecret: .jwtWithOwnKey
        case .cutShort, .halved: .shortCredential
        case .otherCase: .credentialInOtherCase
        case .neverIssued: .unissuedCredential
        case .algNone, .algNoneMixedCase, .emptySignature, .noSignature: .unsignedJWT
        case .addedClaim, .otherSubject: .changedClaims
        case .emptyKey: .jwtUnderEmptyKey
        }
    }
}

extension SeenRequest {
    /// For a sound request that was refused: what real devices do that it did too.
    var peculiarity: Defect? {
        let changes = step.changes
        if counter > Int32.max { return .largeCounter }
        if changes.deviations.generation.isOS27 { return step.action == .enrol ? .os27Attestation : .os27Assertion }
        let forms: [(Framing, Defect)] = [
            (.respaced, .respacedJSON), (.lowerCaseHeaders, .lowerCaseHeaders), (.chunked, .chunkedBody),
        ]
        return Switch.allCases.first(where: changes.has)?.defect ?? forms.first { changes.has(framing: $0.0) }?.1
    }
}

extension [Check] {
    /// For a step that crashed the server: the defect of the check that sends the likest input.
    func defect(like step: Step) -> Defect? {
        let names = Set(step.changes.map(\.name))
        // An object that is no blunt forgery is just malformed, whichever rule a check tests with it.
        let isAboutObject = !step.changes.deviations.isEmpty
        let likenesses = filter { $0.rule == .g1 || $0.isUrgent || !isAboutObject }.flatMap { check in
            check.steps.filter { own in
                [.refused, .unapplied, .either].contains(own.expectation?.verdict)
                    && own.changes.contains { names.contains($0.name) }
            }.map { own in
                let marks = [
                    names.isSuperset(of: own.changes.map(\.name)), (own.action == .enrol) == (step.action == .enrol),
                    own.changes.allSatisfy(step.changes.contains), check.rule == .g1,
                ]
                return (defect: check.defect, score: marks.reduce(0) { $0 * 2 + ($1 ? 1 : 0) })
            }
        }
        let ofObject: Defect = step.action == .enrol ? .malformedAttestation : .malformedAssertion
        return likenesses.filter { $0.defect != nil }.max { $0.score < $1.score }?.defect
            ?? (isAboutObject ? ofObject : nil)
    }
}

extension Defect {
    /// The same reuse, where the uses were sent at once.
    var raced: Defect {
        switch self {
        case .spentNonce, .spentNonceOnOtherRoute: .racedNonce
        case .spentChallenge: .racedChallenge
        case .lowerCounter, .counterOnOtherRoute: .racedCounter
        case .secondSecret: .racedSecret
        default: self
        }
    }
}
