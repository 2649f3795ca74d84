import AttestCoding
import AttestMint
import AttestScenario

/// One of the usual ways in which a server and a profile differ. When a valid request is refused, each is tried.
struct Diagnosis {
    let changes: [Change]
    let text: String
    /// True if the server is wrong; false if the profile or config should change.
    let refusesRealDevices: Bool

    private static func server(_ changes: [Change], _ what: String, _ fix: String) -> Diagnosis {
        Diagnosis(
            changes: changes, text: "The server accepts \(what). It would refuse real iPhones: \(fix).",
            refusesRealDevices: true)
    }

    private static func profile(_ changes: [Change], _ what: String, _ fix: String, file: String = "profile")
        -> Diagnosis
    {
        Diagnosis(
            changes: changes, text: "The server accepts \(what). The \(file) should change: \(fix).",
            refusesRealDevices: false)
    }

    /// Varies the last step, until the server accepts it.
    static func find(_ steps: [Step], on stage: Stage, seed: UInt64) -> Diagnosis? {
        guard let last = steps.last else { return nil }
        return candidates(for: last.action, on: stage).first { candidate in
            let varied = last.applying(candidate.changes)
            guard stage.skip(varied) == nil else { return false }
            return Preflight.attempt(steps.dropLast() + [varied], on: stage, seed: seed).ending.isPass
        }
    }

    private static func candidates(for action: Action, on stage: Stage) -> [Diagnosis] {
        let usage = stage.config.profile.usage(of: action)
        let isSigned = stage.config.profile.isSigned(action)
        var all: [Diagnosis] = []
        if action == .enrol {
            let other = stage.config.isProduction ? "development" : "production"
            all += [
                profile(
                    [.otherEnvironment], "the other environment's aaguid", "set environment: \"\(other)\"",
                    file: "config"),
                server(
                    [.on(.receiptAttestationRoot)], "only a receipt under the attestation root",
                    "receipts chain to Apple Root CA - G3"),
            ]
        }
        if isSigned {
            all.append(
                server(
                    [.on(.nonceAsDigest)], "only WebAuthn-style hashing, with the nonce as the digest",
                    "a device signs the nonce as a message, so it is hashed once more"))
        }
        if action == .enrol || isSigned { all += appAttestCandidates(action) }
        if usage?.carried.contains("mac") == true {
            all.append(
                profile(
                    [.framing(.otherKeyForm)], "the other form of the HMAC key, raw text against decoded bytes",
                    "switch between hmac(secret, …) and hmac(base64url(secret), …)"))
            all += TextEncoding.allCases.filter { $0 != usage?.encodings["mac"] }.map {
                profile([.spelling(.mac, $0)], "the signature in another encoding, \($0)", "write \($0)(hmac(…))")
            }
        }
        guard usage?.uses(.timestamp) == true else { return all }
        all.append(
            profile(
                [.framing(.otherTimeUnit)], "the timestamp in the other unit, milliseconds against seconds",
                "switch between ${timestamp} and ${millis(timestamp)}, wherever it is sent or signed"))
        // The Date header may be a proxy's, so other differences are tried too: steps of one window, and time zones.
        let window = stage.config.windows.maxSkew
        let guesses = (1...8).map { $0 * 2 * max(1, window - 5) } + (1...28).map { $0 * 1800 } + [86400]
        return all
            + ([stage.clockDifference.current].filter { abs($0) > 2 } + guesses.flatMap { [$0, -$0] }).map { offset in
                let text =
                    "The server accepts a timestamp \(abs(offset)) s \(offset > 0 ? "ahead of" : "behind") this machine's clock: there is a clock difference. Set the wrong clock; if it is the server's, it would refuse real iPhones."
                return Diagnosis(
                    changes: [.set(.timestamp, "{now\(offset > 0 ? "+" : "")\(offset)}")], text: text,
                    refusesRealDevices: false)
            }
    }

    private static func appAttestCandidates(_ action: Action) -> [Diagnosis] {
        let proof: Field = action == .enrol ? .attestation : .assertion
        let flags: [UInt8] = action == .enrol ? [0x41, 0x45] : [0x01, 0x00, 0x05, 0x41, 0x45]
        var all = flags.map {
            server(
                [.part(.flags, .replace([$0]))], "only flags such as 0x\([$0].hex)",
                "a device's flags are 0x40 or 0xC0, even where no credential data follows")
        }
        all.append(server([.ios27], "only objects with OS 27's extensions map", "devices before OS 27 send none"))
        if action != .enrol {
            all.append(
                server(
                    [.on(.nonceAsDigest), .part(.flags, .replace([1]))], "only WebAuthn-style hashing and flags",
                    "a device signs the nonce as a message, with flags 0x40"))
            all.append(
                server(
                    [.on(.rawSignature)], "only another signature encoding, raw r and s", "a device's signature is DER")
            )
        }
        all += [TextEncoding.base64, .hex].map {
            profile(
                [.signedOver(.challenge, .decode($0))], "a hash of the decoded challenge, not of its text",
                "sign ${un\($0)(challenge)}")
        }
        all += TextEncoding.allCases.flatMap { encoding in
            [
                // The profile's own decoding undoes this.
                profile(
                    [.signedOver(.challenge, .encode(encoding))],
                    "a hash of the challenge's text, not of the decoded challenge", "sign ${challenge} as it is"),
                profile(
                    [.spelling(.keyID, encoding)], "\(encoding) key IDs",
                    "write ${\(encoding)(keyID)}, if the app really converts them: iOS gives standard base64, which this server refuses"
                ),
                profile(
                    [.spelling(proof, encoding)], "the \(proof) in another encoding, \(encoding)",
                    "write ${\(encoding)(\(proof))}"),
            ]
        }
        return all
    }
}
