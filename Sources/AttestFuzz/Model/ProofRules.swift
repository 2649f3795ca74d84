import AttestCoding
import AttestCrypto
import AttestMint
import AttestRules
import AttestScenario

// What the rules say of an attestation or an assertion. The model knows how the object was made, so it needs no
// verifier: it reads the signed fields at their offsets, and knows what each deviation does.

extension SeenRequest {
    /// Fewer bytes cannot hold an RP ID hash and a signature.
    static let smallestObject = 64

    private var isAttestation: Bool { step.action == .enrol }

    private var isReencoded: Bool { changed(.encoded, isAttestation ? .attestation : .assertion) }

    /// Whether a change to the finished object may have undone a defect that no signature covers.
    private var isRewritten: Bool { isReencoded || sent.minted?.changedParts.contains(.object) == true }

    /// The counter that the server reads.
    var counter: UInt32 {
        guard let authData = sent.minted?.authData, authData.count >= 37 else { return 0 }
        return UInt32(authData[33..<37].bigEndian)
    }

    var proofRuling: Ruling {
        var ruling = Ruling()
        guard let minted = sent.minted, let device = sent.device else { return ruling }
        let (authData, binding) = (minted.authData, isAttestation ? Rule.a5 : .s2)
        ruling.open(if: !minted.changedParts.isEmpty)
        ruling.refuse(
            .g1, "short-auth-data", .shortAuthData,
            if: authData.count < (isAttestation ? 87 : 37))
        let isServed = config.appIDs.contains { authData.starts(with: sha256($0.bytes)) }
        let isOtherApp = isAttestation && !minted.changedParts.contains(.rpIDHash)
        ruling.refuse(isAttestation ? .a7 : .s3, "rp-id-hash", isOtherApp ? .otherApp : nil, if: !isServed)
        let otherData: Defect? = minted.changedParts.contains(.clientDataHash) ? .otherAttestationNonce : nil
        ruling.refuse(
            binding, "nonce", isAttestation ? otherData : .movedAssertion,
            if: !minted.changedParts.isDisjoint(with: [.clientDataHash, .nonce]))
        if isAttestation, authData.count >= 87 {
            ruling.refuse(.a8, "counter", if: counter != 0)
            let both = config.policies.acceptsBothEnvironments
            let aaguids =
                (config.isProduction || both ? ["appattest\0\0\0\0\0\0\0"] : [])
                + (!config.isProduction || both ? ["appattestdevelop", "appattestsandbox"] : [])
            ruling.refuse(
                .a9, "aaguid", minted.changedParts.contains(.aaguid) ? .unknownAaguid : .otherEnvironment,
                if: !aaguids.map(\.bytes).contains(Array(authData[37..<53])))
            ruling.refuse(
                .a6, "credential-id", .otherCredentialID, if: Array(authData[53..<87]) != [0, 32] + device.keyID)
            let rest = Array(authData[87...])
            ruling.refuse(
                .a10, "cose-key", .otherCOSEKey,
                if: [1...32, 33...64].contains { rest.find(Array(device.publicKey[$0])) == nil })
        }
        let own = sent.changes.deviations
        let deviations = device.traits + own
        if isAttestation, route.has(.assertion) {
            ruling.refuse(.s2, Switch.otherKey.rawValue, Switch.otherKey.defect, if: own.has(.otherKey))
            ruling.open(if: own.contains { $0.objects == .assertion })
        }
        // A server that takes the sound leaf of another key need not have read any forged certificate.
        if isAttestation, deviations[.chain]?.hasPrefix("genuine-leaf,") == true {
            ruling.refuse(.a6, Switch.otherLeafKey.rawValue, .otherLeafKey)
        }
        for deviation in own where deviation.objects.contains(isAttestation ? .attestation : .assertion) {
            switch deviation.kind {
            case .on(let choice): judge(choice, among: deviations, &ruling)
            case .part(let part, _): if minted.changedParts.contains(part) { judge(part, among: deviations, &ruling) }
            case .setting(let setting, _): judge(setting, deviations[setting] ?? "", among: deviations, &ruling)
            }
        }
        return ruling
    }

    private func judge(_ choice: Switch, among deviations: [Deviation], _ ruling: inout Ruling) {
        // A leaf that the root signed needs no intermediate.
        let isDirect = deviations.has(.rootSignedLeaf)
        let hasSoundChainToo = [.decoyBefore, .decoyAfter].contains { deviations[$0] == "x5c" }
        let ofChain = hasSoundChainToo ? .twoChains : choice.defect
        switch choice {
        case .longLivedLeaf, .highS, .shortR, .shortS: break
        case .otherBundle, .otherTeam, .bundleOnly, .otherEnvironment, .otherCOSEKey, .rootSignedLeaf, .unknownKey,
            .reversedKeys, .longLengths, .indefiniteLengths, .receiptOtherSigner, .leafSHA384, .unknownExtension:
            ruling.open()
        case .iPhonePolicy:
            ruling.open()
            ruling.refuse(.a16, "access-policy", if: deviations.generation.isMac)
        case .otherLeafKey, .p384Leaf: ruling.refuse(.a6, choice.rawValue, choice.defect)
        case .noNonce, .nonceElsewhere: ruling.refuse(.a5, choice.rawValue, choice.defect)
        case .otherRoot, .systemRoot, .goldenRoot, .receiptRoot, .forgedLeaf, .leafExpired, .leafNotYetValid:
            ruling.refuse(.a3, choice.rawValue, ofChain)
        case .selfSignedLeaf, .forgedIntermediate, .selfSignedIntermediate, .intermediateExpired,
            .intermediateNotYetValid:
            ruling.refuse(.a3, choice.rawValue, ofChain, if: !isDirect)
        case .intermediateNotCA, .intermediateUnconstrained:
            ruling.refuse(.a4, choice.rawValue, choice.defect, if: !isDirect)
        case .receiptOtherRoot, .receiptAttestationRoot, .receiptOtherApp, .receiptOtherLeaf, .receiptStale,
            .receiptFuture,
            .receiptTampered:
            ruling.open()
            ruling.refuse(.a15, choice.rawValue, choice.defect, if: config.verifiesReceipts)
        case .otherKey, .zeroSignature, .unsignedCounter: ruling.refuse(.s2, choice.rawValue, choice.defect)
        case .nonceAsDigest, .rawSignature, .berSignature: ruling.refuse(.s11, choice.rawValue, choice.defect)
        }
    }

    /// Any edit is open at least. These are the ones that no reading can excuse.
    private func judge(_ part: Part, among deviations: [Deviation], _ ruling: inout Ruling) {
        let edits = deviations.edits(of: part)
        let form = isAttestation ? Rule.a10 : .s11
        guard edits.count == 1 else { return }
        switch (part, edits[0]) {
        case (.format, _): ruling.refuse(.a10, "fmt", .otherFormat, if: !isRewritten)
        case (.object, .cut), (.object, .fill), (.leaf, .cut):
            ruling.refuse(
                .g1, "truncated-\(part.rawValue)", isAttestation ? .malformedAttestation : .malformedAssertion)
        case (.object, .replace(let bytes)):
            ruling.refuse(
                .g1, "no-object", isAttestation ? .malformedAttestation : .malformedAssertion,
                if: bytes.count < Self.smallestObject)
        case (.intermediate, .cut):
            let isNeeded = deviations[.chain] == nil && !deviations.has(.rootSignedLeaf)
            ruling.refuse(.g1, "truncated-intermediate", .notACertificate, if: isNeeded)
        case (.object, .append): ruling.refuse(form, "trailing-bytes", .trailingBytes, if: !isReencoded)
        case (.leafSignature, .flip(-30..<0)), (.leafSignature, .cut): ruling.refuse(.a3, "leaf-signature", .forgedLeaf)
        case (.accessPolicy, _): ruling.refuse(.a16, "access-policy", if: deviations.generation.isMac)
        case (.nonceExtension, .replace(let bytes)): ruling.refuse(.a5, "nonce", if: bytes.count < 32)
        case (.nonceExtension, .flip(-32..<0)), (.nonceExtension, .cut): ruling.refuse(.a5, "nonce")
        case (.signature, .flip(-30..<0)), (.signature, .flip(6..<30)), (.signature, .cut), (.signature, .fill),
            (.signature, .replace):
            ruling.refuse(.s2, "signature", .unreadableSignature)
        case (.signature, .append): ruling.refuse(.s11, "signature-not-der", .signatureNotDER)
        case (.receipt, .cut(0..<1000)): ruling.refuse(.a15, "receipt", .unreadableReceipt, if: config.verifiesReceipts)
        default: break
        }
    }

    private func judge(_ setting: Setting, _ value: String, among deviations: [Deviation], _ ruling: inout Ruling) {
        let generation = deviations.generation
        let isMember = (isAttestation ? Setting.members.prefix(5) : Setting.members.suffix(2)).contains(value)
        // An edit may have cut the extensions off, or changed them.
        let isIntact = generation.isOS27 && sent.minted?.changedParts.isEmpty == true
        switch setting {
        case .key: break
        case .item: ruling.open()
        case .generation:
            guard config.policies.refusesMacs, generation.isMac else { break }
            isAttestation && isIntact ? ruling.refuse(.a14, "mac", .refusedMac) : ruling.open()
        case .category:
            let category = Int(value) ?? -1
            ruling.open(if: !(2...6).contains(category))
            ruling.refuse(
                .a14, "category", .forbiddenCategory,
                if: isIntact && !config.allowedCategories.isEmpty && !config.allowedCategories.contains(category))
        case .bundleVersion:
            ruling.open(if: !value.split(separator: ".", omittingEmptySubsequences: false).allSatisfy(\.isDigits))
            ruling.refuse(
                .a14, "bundle-version", .forbiddenVersion,
                if: isIntact && !generation.isMac && !config.allowedBundleVersions.isEmpty
                    && !config.allowedBundleVersions.contains(value))
        case .chain:
            ruling.open(if: value != "leaf,intermediate")
            ruling.refuse(.a3, "x5c", .chainBehindForgedLeaf, if: !value.split(separator: ",").contains("leaf"))
            ruling.refuse(.a3, "x5c-reversed", .reversedChain, if: value == "intermediate,leaf")
        case .oversized:
            ruling.open()
            ruling.refuse(
                .g1, "oversized", .overlongMember,
                if: isMember && deviations[.without] == nil && deviations[.retyped] == nil && !isRewritten)
        case .repeated, .decoyBefore, .decoyAfter:
            ruling.refuse(
                isAttestation ? .a10 : .s11, "repeated-key", .repeatedMapKey,
                if: isMember && deviations[.without] != value && !isRewritten)
        case .without, .retyped:
            ruling.open()
            ruling.refuse(
                value == "fmt" ? .a10 : value == "receipt" ? .a15 : .g1, "member-" + value.lowercased(),
                value == "fmt"
                    ? .otherFormat
                    : value == "receipt"
                        ? .unreadableReceipt : isAttestation ? .badAttestationMember : .badAssertionMember,
                if: isMember && (value != "receipt" || config.verifiesReceipts))
        }
    }
}
