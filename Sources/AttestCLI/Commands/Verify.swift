import AttestCoding
import AttestCrypto
import AttestRunner
import AttestSystem
import AttestVerify

extension Command {
    static let verify = Command(
        name: "verify", usage: "[FILE] [OPTIONS] | --lines",
        summary: "Judge an attestation, assertion or receipt, step by step",
        example:
            "attestcheck verify attestation.b64 --root root.pem --app-id ABCDE12345.com.example.app --challenge abc",
        options: Option.clientData + Option.app + [
            Option("--root FILE", "the root to trust (default: that of init); for a lone receipt, the receipt root"),
            Option("--receipt-root FILE", "verify an attestation's receipt too, under this root"),
            Option("--key-id DATA", "the key ID that the app sent (default: the credential ID)"),
            Option(
                "--public-key DATA|FILE", "for an assertion: the 65-byte point, a PEM key, a JWK, or the attestation"),
            Option("--previous-counter N", "for an assertion: the stored counter (default: 0)"),
            Option("--allow-category N", "refuse other validation categories", isRepeatable: true),
            Option("--allow-bundle-version TEXT", "refuse other bundle versions", isRepeatable: true),
            Option("--at TIME", "verify as at this time (default: now)"),
            Option("--lines", "act as an adapter of the library harness: JSON lines in, JSON lines out"), .config,
        ],
        dependencies: [.never(["--root", "--receipt-root", "--app-id", "--environment", "--at"], with: "--lines")],
        operands: 0...1
    ) { arguments in
        guard !arguments.has("--lines") else {
            try Files.forEachLine(of: 0, limit: 4 << 20) { line in
                if line?.allSatisfy(\.isSpace) == true { return }
                let tooLong: JSON = ["id": .null, "verdict": "refuse", "reason": .string(Reason.tooLarge.rawValue)]
                Console.write((line.map(LineAdapter.answer) ?? tooLong).compact + [10])
            }
            return 0
        }
        let object = try arguments.object()
        let (examination, hint) = try Verification(arguments: arguments, object: object).run()
        for step in examination.steps {
            let (expected, actual) = (Examination.Step.show(step.expected), Examination.Step.show(step.actual))
            Console.print(
                "\(step.passed ? "ok    " : "FAILED")  \(step.title.padded(to: 24))expected \(expected), found \(expected == actual && actual.count > 20 ? "the same" : actual)"
                    .inert)
        }
        if let hint { Console.print("\nIt would match, but \(hint).") }
        Console.print(examination.refusal.map { "\nrefused: \($0.reason)" } ?? "\naccepted")
        return examination.refusal == nil ? 0 : 1
    }
}

private struct Verification {
    let arguments: Arguments
    let object: Bytes

    func run() throws -> (Examination, hint: String?) {
        guard CertificateFields(object) == nil else {
            throw InputError("the input is a certificate, and no attestation, assertion or receipt. `inspect` shows it")
        }
        let kind = ObjectKind(guessing: object) ?? .attestation
        // An object that cannot be read is refused before anything more is asked of the user.
        let outline = kind.outline(of: object)
        guard kind == .receipt ? outline.refusal == nil : outline.authData != nil else { return (outline, nil) }

        let workspace = try arguments.workspace()
        guard arguments.has("--app-id") || arguments.has("--config") || workspace.keys != nil else {
            throw arguments.usageError("--app-id is missing")
        }
        var verifier = Verifier(appID: workspace.config.appID, isProduction: workspace.config.isProduction)
        verifier.allowedCategories =
            arguments.has("--allow-category") ? Set(try arguments.list("--allow-category").map(category)) : nil
        verifier.allowedBundleVersions =
            arguments.has("--allow-bundle-version") ? Set(arguments.all("--allow-bundle-version")) : nil
        let now = try arguments.time("--at") ?? Int(unixTime())
        if kind == .receipt {
            verifier.receiptRoots = try roots(
                arguments["--receipt-root"] ?? arguments["--root"], or: workspace.keys?.authority.receiptRootPEM)
            return (verifier.examine(receipt: object, publicKey: try publicKey(), at: now), nil)
        }

        let (clientData, key) = (try arguments.clientData(), try publicKey())
        let examination: Examination
        if kind == .assertion {
            guard let key else { throw arguments.usageError("an assertion needs --public-key") }
            let previous = UInt32(try arguments.int("--previous-counter", in: 0...Int(UInt32.max)) ?? 0)
            examination = verifier.examine(
                assertion: object, publicKey: key, clientDataHash: clientData.hash, previousCounter: previous)
        } else {
            verifier.roots = try roots(arguments["--root"], or: workspace.keys?.authority.rootPEM)
            verifier.receiptRoots = try arguments["--receipt-root"].map { try roots($0, or: nil) }
            if !arguments.has("--key-id") { Console.print("No --key-id, so the credential ID stands in for it.") }
            examination = verifier.examine(
                attestation: object, keyID: try arguments.data("--key-id") ?? outline.authData?.credentialID ?? [],
                clientDataHash: clientData.hash, at: now)
        }
        return (
            examination,
            MixUps.explain(examination, clientData: clientData.bytes, clientDataHash: clientData.hash, publicKey: key)
        )
    }

    private func category(_ text: String) throws -> UInt32 {
        guard let value = UInt32(text) else { throw InputError("--allow-category needs a number, not '\(text)'") }
        return value
    }

    private func roots(_ path: String?, or fallback: String?) throws -> [X509Certificate] {
        guard let file = try path.map({ try Files.read($0) }) ?? fallback?.bytes else {
            throw arguments.usageError("--root is missing. Apple publishes its roots at apple.com/certificateauthority")
        }
        let roots = try X509Certificate.all(in: file, named: path ?? "the root")
        for root in roots {
            Console.print(
                "The root is \(AppleCertificates.name(of: root.der) ?? "not one of Apple's"), by its fingerprint \(sha256(root.der).hex.prefix(16))…."
            )
        }
        return roots
    }

    private func publicKey() throws -> Bytes? {
        guard let given = arguments["--public-key"] else { return nil }
        let content = Files.exists(given) ? try Files.read(given) : given.bytes
        let pem = PEM.decode(content.withoutByteOrderMark.text, label: "PUBLIC KEY").first
        let bytes = pem ?? (try? PastedText.object(in: content)) ?? []
        let key =
            PublicKey(point: bytes) ?? PublicKey(subjectPublicKeyInfo: bytes)
            ?? (try? Document(parsing: content, file: given)).flatMap { PublicKey(jwk: $0.json) }
            ?? ObjectKind.attestation.outline(of: bytes).leaf.flatMap { PublicKey(point: $0.publicKey) }
        guard let key else {
            throw InputError(
                "--public-key: "
                    + (Files.exists(given)
                        ? "\(given) holds no" : "there is no file '\(given.shortened(to: 60))', nor is that a")
                    + " 65-byte P-256 point, PEM public key, JWK or attestation")
        }
        return key.point
    }
}
