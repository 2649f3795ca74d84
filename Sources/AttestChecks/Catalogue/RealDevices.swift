import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    /// Legal variants. They cite A11 or S10, so that refusing a real device never reads as a hole for forgers.
    static let realDevices: [Check] = [
        Check(
            "attestation/valid", .a11, for: .plainAttestation,
            "An ordinary attestation, with its receipt under its own root, is accepted.",
            detects: .receiptUnderAttestationRoot, vector: "valid"
        ) {
            Enrol(alice).accepted()
        }.baseline,
        Check(
            "attestation/ios-14", .a11, for: .ios14Leaf,
            "A leaf from iOS 14 to 16, which names no OS build, is accepted.",
            detects: .buildNumberRequired, vector: "valid"
        ) {
            Enrol(alice, .ios14).accepted()
        },
        Check(
            "attestation/ios-26", .a11, for: .ios26Leaf,
            "A leaf with the iPhone's access-control extension is accepted.",
            detects: .accessControlCompared, vector: "valid"
        ) {
            Enrol(alice, .ios26).accepted()
        },
        Check(
            "attestation/ios-27-beta", .a11, for: .os27BetaAttestation,
            "An extensions map with the ED flag clear is accepted.",
            detects: .extensionsNeedFlag, vector: "valid"
        ) {
            Enrol(alice, .ios27Beta).accepted()
        },
        Check(
            "attestation/ios-27", .a11, for: .os27Attestation,
            "An iOS 27 attestation, with an extensions map after the COSE key, is accepted.",
            detects: .attestationExtensionsRefused, vector: "valid"
        ) {
            Enrol(alice, .ios27).accepted()
        },
        Check(
            "attestation/macos-27", .a11, for: .macAttestation,
            "A macOS 27 attestation, whose map has the category alone, is accepted.",
            detects: .attestationExtensionsRefused, vector: "valid"
        ) {
            Enrol(alice, .macOS27).accepted()
        },
        Check(
            "attestation/macos-27-code-hash", .a11, for: .attestationWithCodeHash,
            "An attestation whose extensions map has a code hash is accepted.",
            detects: .attestationCodeHashRefused, vector: "valid"
        ) {
            Enrol(alice, .macOS27CodeHash).accepted()
        },
        Check(
            "attestation/long-bundle-version", .a11, for: .longBundleVersion, "A bundle version may have any length.",
            detects: .bundleVersionOneDigit, vector: "valid"
        ) {
            Enrol(alice, .ios27, .setting(.bundleVersion, "{version}")).accepted()
        },
        Check(
            "attestation/development-signed", .a11, for: .developmentSigned,
            "A build that is not from the App Store is accepted, unless its category is ruled out.",
            detects: .appStoreOnly, vector: "valid"
        ) {
            Enrol(alice, .ios27, .setting(.category, "{last-category}")).accepted()
        },
        Check(
            "attestation/key-id-plus-slash", .a11, for: .keyIDWithPlusOrSlash,
            "A key ID with + and / in it is accepted.",
            detects: .keyIdAsBase64url, vector: "valid"
        ) {
            Enrol(alice, .setting(.key, "plus-and-slash")).accepted()
        },
        Check(
            "attestation/leading-zero-coordinate", .a11, for: .leadingZeroCoordinate,
            "A key whose x, or y, starts with a zero byte is accepted.",
            detects: .leadingZeroDropped, vector: "valid"
        ) {
            Enrol(alice, .setting(.key, "zero-x")).accepted()
            Enrol(bob, .setting(.key, "zero-y")).accepted()
        },
        Check(
            "attestation/long-lived-leaf", .a11, for: .longLivedLeaf,
            "A leaf that is valid for most of a year is accepted.",
            detects: .leafLifetimeCapped
        ) {
            Enrol(alice, .on(.longLivedLeaf)).accepted()
        },
        Check(
            "attestation/high-s", .a11, for: .highS, "A leaf whose signature has a high s is accepted.",
            detects: .leafHighSRefused,
            vector: "valid"
        ) {
            Enrol(alice, .highS).accepted()
        },
        Check(
            "enrol/second-key", .a11, for: .secondKey, "One deviceID can enrol a second key, and both work.",
            detects: .oneKeyPerDevice,
            .newKeyReplacesOld
        ) {
            Enrol(alice)
            Enrol(bob, .device(of: alice)).accepted()
            Request(bob).accepted()
            Request(alice).accepted()
        }.needing(.carried(.keyID, by: .request), .carried(.deviceID, by: .enrol)),

        Check(
            "assertion/valid", .s10, for: .plainAssertion,
            "An ordinary assertion is accepted: 37 bytes, flags 0x40, and the nonce signed as a message.",
            detects: .nonceTakenAsDigest, .atFlagPromisesData, vector: "valid"
        ) {
            Request(alice).accepted()
        }.baseline,
        Check(
            "assertion/ios-27-beta", .s10, for: .os27Assertion,
            "An assertion with an extensions map and the ED flag clear is accepted.",
            detects: .assertionExtensionsRefused, vector: "valid"
        ) {
            Request(alice, .ios27Beta).accepted()
        },
        Check(
            "assertion/ios-27", .s10, for: .os27Assertion,
            "An iOS 27 assertion is accepted, from a key that an older OS enrolled.",
            detects: .assertionExtensionsRefused, vector: "valid"
        ) {
            Request(alice, .ios27).accepted()
            Request(alice, .ios27, .setting(.bundleVersion, "{version}"), .setting(.category, "{last-category}"))
                .accepted()
        },
        Check(
            "assertion/ios-27-key", .s10, for: .os27Key,
            "An iOS 27 assertion is accepted, from a key that iOS 27 enrolled.",
            detects: .assertionExtensionsRefused
        ) {
            Enrol(alice, .ios27).expecting(.setUp) { $0.isPremise = true }
            Request(alice, .ios27).accepted()
        },
        Check(
            "assertion/macos-27", .s10, for: .os27Assertion, "A macOS 27 assertion is accepted.",
            detects: .assertionExtensionsRefused,
            vector: "valid"
        ) {
            Request(alice, .macOS27).accepted()
        },
        Check(
            "assertion/macos-27-code-hash", .s10, for: .assertionWithCodeHash,
            "An assertion whose extensions map has a code hash is accepted.",
            detects: .assertionCodeHashRefused, vector: "valid"
        ) {
            Request(alice, .macOS27CodeHash).accepted()
        },
        Check(
            "assertion/high-s", .s10, for: .highS, "A signature with a high s is accepted.", detects: .highSRefused,
            vector: "valid"
        ) {
            Request(alice, .highS).accepted()
        },
        Check(
            "assertion/short-signature", .s10, for: .shortSignature,
            "A signature whose r, or s, has 31 bytes is accepted.",
            detects: .shortSignatureRefused, vector: "valid"
        ) {
            Request(alice, .on(.shortR)).accepted()
            Request(alice, .on(.shortS)).accepted()
        },
        Check(
            "assertion/counter-gap", .s10, for: .counterGap, "A counter may skip values, the first one too.",
            detects: .counterGapRefused,
            vector: "valid"
        ) {
            for value in [3, 70, 70000] { Request(alice, .counter(value)).accepted() }
        },
        Check(
            "assertion/large-counter", .s10, for: .largeCounter, "Counters of 2^31 and 2^32 - 1 are accepted.",
            detects: .counterReadAsSigned, vector: "valid"
        ) {
            for value in [1 << 31 - 1, 1 << 31, 1 << 32 - 1] { Request(alice, .counter(value)).accepted() }
        },
        Check(
            "assertion/leading-zero-coordinate", .s10, for: .leadingZeroCoordinate,
            "A key with a leading zero in a coordinate still verifies once it is stored.", detects: .storedKeyLosesZero,
            vector: "valid"
        ) {
            Enrol(alice, .setting(.key, "zero-x"))
            Request(alice).accepted()
            Enrol(bob, .setting(.key, "zero-y"))
            Request(bob).accepted()
        },
        Check(
            "request/key-id-plus-slash", .s10, for: .keyIDWithPlusOrSlash,
            "A key ID with + and / in it can sign requests.",
            detects: .keyIdHeaderFormDecoded, vector: "valid"
        ) {
            Enrol(alice, .setting(.key, "plus-and-slash"))
            Request(alice).accepted()
        },
        Check(
            "request/several", .s10, for: .laterRequest, "An install can go on making requests.",
            detects: .attestationCheckedAgain
        ) {
            for _ in 1...12 { Request(alice).accepted() }
        },
        Check(
            "request/respaced-json", .s10, for: .respacedJSON,
            "A body is accepted however its JSON is spaced and ordered.",
            detects: .bodyHashedAfterParsing, vector: "valid"
        ) {
            Request(alice, .framing(.respaced)).accepted()
        },
        Check(
            "request/clock-off", .s10, for: .requestClockOff,
            "A device whose clock is slow or fast, within the window, is accepted.",
            detects: .windowTooNarrow, vector: "valid"
        ) {
            Request(alice, .timestamp("{oldest}")).accepted()
            Request(alice, .timestamp("{newest}")).accepted()
            Request(alice, .timestamp("{oldest}")).accepted()
        },
        Check(
            "request/lower-case-headers", .s10, for: .lowerCaseHeaders,
            "Header names may be in lower case, as HTTP/2 sends them.",
            detects: .headerNamesCaseSensitive
        ) {
            Request(alice, .framing(.lowerCaseHeaders)).accepted()
        },
        Check(
            "request/chunked-body", .s10, for: .chunkedBody, "A body may come in chunks.", detects: .chunkedBodyIgnored
        ) {
            Request(alice, .framing(.chunked)).accepted()
        }.needing(.protocolWire),
    ]
}
