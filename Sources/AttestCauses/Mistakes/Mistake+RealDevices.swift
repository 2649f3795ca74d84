// Valid objects and requests that a server can wrongly refuse.

extension Mistake {
    static let realDevices = [
        lockout(
            "No real device can enrol: an ordinary attestation is refused.",
            fix: """
                Start from the reason that the server gave. `attestcheck verify` shows each step that an attestation \
                must pass.
                """,
            shownBy: [.plainAttestation],
            explains: .refused(.enrolments), .refused(.rules(.g1))),
        lockout(
            "No real device can make a request: an ordinary assertion is refused.",
            fix: "Verify the DER signature over the nonce as a message, and expect 37 bytes with the flags 0x40.",
            shownBy: [.plainAssertion],
            explains: .refused(.requests), .refused(.rules(.g1))),
        lockout(
            "A device is refused from its second request on.",
            fix: """
                Verify each request's assertion under the stored key, and do not verify or use up the attestation \
                again.
                """,
            shownBy: [.laterRequest],
            explains: .refused(
                .requests, .credentials, .pushRoutes, .general, .deliveries,
                .rules(.e1, .e2, .t1, .t2, .a1, .a2, .a11, .a12, .a13)), .crashed(.rules(.s10))),
        lockout(
            "Every device on OS 27 is refused when it enrols.",
            fix: """
                Allow what OS 27 adds: an extensions map after the COSE key, and the extended key usage \
                1.2.840.113635.100.4.24 in the leaf. A chain validator that expects TLS key usages refuses the \
                latter.
                """,
            shownBy: [.os27Attestation],
            and: .refused([.macAttestation]),
            unlessPassed: [.os27BetaAttestation],
            explains: .refused(.onOS27), .refused(.rules(.a14))),
        lockout(
            "Devices on OS 27 are refused when they enrol.",
            fix: """
                Read the extensions map after the COSE key whether or not the ED flag is set, and require none of \
                its members. Devices send the keys apple_validation_category_01 and apple_bundle_version_01.
                """,
            shownBy: [.os27Attestation, .os27BetaAttestation, .macAttestation],
            explains: .refused(.onOS27)),
        lockout(
            "Devices that add a key to the extensions map, such as a code hash, are refused.",
            fix: "Pass over the keys that you do not know, and read the map whether or not the ED flag is set.",
            shownBy: [
                .attestationWithCodeHash, .assertionWithCodeHash, .attestationWithUnknownExtension,
                .assertionWithUnknownExtension,
            ]),
        lockout(
            "Development builds cannot enrol.",
            fix: "In development, expect the aaguid appattestdevelop.",
            shownBy: [.developmentKey]),
        lockout(
            "An attestation is refused if its challenge is not text.",
            fix: "Hash the challenge's bytes, without decoding them.",
            shownBy: [.binaryChallenge]),
        lockout(
            "Devices on iOS 26 and later are refused when they enrol.",
            fix: "Ignore the leaf's extension 1.2.840.113635.100.8.6, or compare it on a Mac alone.",
            shownBy: [.ios26Leaf],
            explains: .refused(.onOS27)),
        lockout(
            "Devices on iOS 14 to 16 are refused when they enrol.",
            fix: "Require nothing of the leaf but its nonce extension: older systems name no build.",
            shownBy: [.ios14Leaf]),
        lockout(
            "Builds with a longer version number are refused.",
            fix: "Decode the extensions map as CBOR, and assume no length.",
            shownBy: [.longBundleVersion]),
        lockout(
            "TestFlight and development builds are refused.",
            fix: "Allow their validation categories, or declare allowedCategories in the config.",
            shownBy: [.developmentSigned]),
        lockout("Builds of an allowed category are refused.", shownBy: [.allowedCategory], explains: .refused(.onOS27)),
        lockout(
            "Devices from before OS 27 are refused, since they name no category.",
            fix: "Apply the allowed categories and versions only where the extensions map is there.",
            shownBy: [.noCategory],
            explains: .refused(.rules(.a11))),
        lockout(
            "Most devices are refused: their key ID has a + or a / in it.",
            fix: "Read the key ID as standard base64, and do not form-decode it or take it for base64url.",
            shownBy: [.keyIDWithPlusOrSlash]),
        lockout(
            "About one device in 128 is refused: a coordinate of its key starts with a zero byte.",
            fix: "Keep x and y as 32 bytes each, when hashing the key and when storing it.",
            shownBy: [.leadingZeroCoordinate]),
        lockout(
            "A device whose leaf is valid for long is refused.",
            fix: "Set no limit on a leaf's lifetime.",
            shownBy: [.longLivedLeaf]),
        lockout(
            "Half of all signatures are refused: those with a high s.",
            fix: "Turn off the library's low-s rule, which is for cryptocurrencies.",
            shownBy: [.highS]),
        lockout(
            "About one request in 128 is refused: its signature has a short r or s.",
            fix: "Parse the DER, and pad each number to 32 bytes.",
            shownBy: [.shortSignature]),
        lockout(
            "Devices on OS 27 cannot make requests.",
            fix: """
                Allow an extensions map after the 37 bytes of authenticatorData, whether or not the ED flag is set, and \
                hash all of it. Devices send the keys apple_validation_category_01 and apple_bundle_version_01.
                """,
            shownBy: [.os27Assertion],
            explains: [.assertionWithCodeHash, .assertionWithUnknownExtension, .os27Key]),
        lockout(
            "A device on OS 27 can enrol, and is then refused.",
            fix: "Store the leaf's key, or the COSE key as CBOR delimits it. An extensions map follows it in authData.",
            shownBy: [.os27Key]),
        lockout(
            "A device is refused once it has skipped a counter, as after a lost request.",
            fix: "Accept any counter above the stored one. If a bound is meant, declare policies.maxCounterAdvance.",
            shownBy: [.counterGap],
            explains: .refused([.largeCounter], .rules(.s4))),
        lockout(
            "A device is refused once its counter reaches 2^31.",
            fix: "Read the counter as an unsigned 32-bit number, and store it in a column that holds one.",
            shownBy: [.largeCounter],
            explains: .refused([.oldLargeCounter, .wrappedCounter])),
        lockout(
            "A request is refused when its JSON is spaced or ordered otherwise than the server would write it.",
            fix: "Hash the bytes that arrived, before parsing them.",
            shownBy: [.respacedJSON],
            explains: .refused([.bodyAtLimit]), [.respacedAfterSigning]),
        lockout(
            "A device whose clock is a little off is refused.",
            fix: "Allow the whole window on both sides. " + otherWindow,
            shownBy: [.requestClockOff]),
        lockout(
            "Requests over HTTP/2 are refused: header names are compared by case.",
            fix: "Look headers up without regard to case.",
            shownBy: [.lowerCaseHeaders]),
        lockout(
            "A request whose body comes in chunks is refused.",
            fix: "Read the body to its end, and do not rely on Content-Length.",
            shownBy: [.chunkedBody],
            explains: [.chunkedBodyTooLarge]),
        lockout(
            "An app or environment that the config declares is refused.",
            fix: "Accept each declared App ID and aaguid, or take it out of the config's policies.",
            shownBy: [.declaredApp]),
    ]
}
