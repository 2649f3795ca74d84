import AttestCoding
import AttestCrypto
import AttestMint
import AttestSystem
import AttestVerify
import Testing

private let folder = variables["ATTESTCHECK_APPLE_SAMPLES"] ?? ""
private let names =
    folder.isEmpty ? [] : Files.list(folder, suffix: ".json").map { String($0.dropFirst(folder.count + 1).dropLast(5)) }

private struct Sample {
    let file: Document
    var verifier: Verifier
    let time: Int

    init(_ name: String) throws {
        file = try Files.document("\(folder)/\(name).json")
        let appID = try file.required("teamID").string() + "." + file.required("bundleID").string()
        verifier = Verifier(
            appID: appID, isProduction: file.json["environment"] != "development",
            roots: try Self.root("apple-app-attestation-root-ca"))
        time = file.json["validAt"]?.string.flatMap(CivilTime.seconds(iso8601:)) ?? 0
    }

    static func root(_ name: String) throws -> [X509Certificate] {
        try X509Certificate.all(in: Files.read("\(folder)/\(name).pem"), named: name)
    }

    func bytes(_ key: String) throws -> Bytes { try file.required(key).base64() }

    func examine(_ attestation: Bytes) throws -> Examination {
        verifier.examine(
            attestation: attestation, keyID: try bytes("keyID"), clientDataHash: try bytes("clientDataHash"), at: time)
    }
}

@Suite(.enabled(if: !folder.isEmpty, "ATTESTCHECK_APPLE_SAMPLES is not set")) struct AppleSamples {
    @Test func areThere() { #expect(names.count >= 10) }

    @Test(arguments: names) func areAcceptedUntilOneSignedBitChanges(_ name: String) throws {
        let sample = try Sample(name)
        var key = try sample.file["publicKeyX963"]?.base64()
        if let attestation = try sample.file["attestation"]?.base64() {
            let examination = try sample.examine(attestation)
            #expect(examination.refusal?.description == nil)
            #expect(!examination.isUnusual)
            key = examination.leaf?.publicKey
            let start = try #require(attestation.find(examination.authData?.bytes ?? []))
            let leaf = try #require(attestation.find(examination.leaf?.subjectPublicKeyInfo ?? []))
            for index in Array(stride(from: start, to: attestation.count, by: 13)) + [
                start + 32, leaf - 20, leaf + 200,
            ] {
                #expect(try sample.examine(Edit.flip(index).apply(to: attestation)).refusal != nil, "byte \(index)")
            }
        }
        for entry in try sample.file.required("assertions").items() {
            let (assertion, hash) = (
                try entry.required("assertion").base64(), sha256(try entry.required("clientData").base64())
            )
            func examine(_ bytes: Bytes) -> Examination {
                sample.verifier.examine(
                    assertion: bytes, publicKey: key ?? [], clientDataHash: hash, previousCounter: 0)
            }
            #expect(examine(assertion).refusal?.description == nil)
            #expect(examine(assertion).authData.map { Int($0.counter) } == entry.json["counter"]?.int)
            for index in assertion.indices {
                #expect(examine(Edit.flip(index).apply(to: assertion)).refusal != nil, "byte \(index)")
            }
        }
    }

    @Test(arguments: names.filter { !$0.hasSuffix("only") }) func haveReceiptsThatVerify(_ name: String) throws {
        var sample = try Sample(name)
        sample.verifier.receiptRoots = try Sample.root("apple-root-ca-g3")
        let refusal = try sample.examine(sample.bytes("attestation")).refusal
        #expect(refusal?.reason == (name.hasPrefix("ios-14.0") ? .receiptSignatureInvalid : nil))
        #expect(refusal?.detail.contains("before November 2020") != false)
    }

    @Test func rootIsRecognised() throws {
        #expect(
            AppleCertificates.name(of: try Sample.root("apple-app-attestation-root-ca")[0].der)
                == "Apple's App Attestation Root CA")
    }

    @Test(arguments: [
        ("ios-14.4-development", Generation.ios14), ("ios-17.5.1-production", .ios17), ("apple-guide-2026", .ios27Beta),
        ("macos-27.0.1-production", .macOS27),
    ])
    func mintedAttestationHasTheSameShape(name: String, generation: Generation) throws {
        let sample = try Sample(name)
        let device = FakeDevice(
            appID: sample.verifier.appID, authority: testKeys.authority, isProduction: sample.verifier.isProduction,
            seed: 1)
        let minted = Minting(device, [.setting(.generation, generation.rawValue)]).attestation(
            clientDataHash: try sample.bytes("clientDataHash"), at: sample.time)
        let (ours, apples) = (try shape(of: minted.object), try shape(of: sample.bytes("attestation")))
        #expect(ours.count == apples.count)
        for (own, real) in zip(ours, apples) { #expect(own == real) }
    }

    @Test(arguments: [
        ("ios-14.4-development", Generation.ios14), ("ios-17.3.1-development", .ios17),
        ("ios-27-assertion-only", .ios27), ("macos-27.0.1-production", .macOS27),
    ])
    func mintedAssertionHasTheSameShape(name: String, generation: Generation) throws {
        let real = try Sample(name).file.required("assertions").items()[0].required("assertion").base64()
        var device = FakeDevice(
            appID: appID, authority: testKeys.authority, seed: 1, traits: [.setting(.generation, generation.rawValue)])
        let shapes = try [real, device.assert(clientDataHash: [])].map { object in
            var reader = CBORReader(object[...])
            let map = try reader.read()
            return [
                "\(map.entries?.map(\.key) ?? [])",
                shape(of: try AuthenticatorData(map["authenticatorData"]?.byteString ?? [], isAttestation: false)),
            ]
        }
        #expect(shapes[0] == shapes[1])
    }

    private func shape(of data: AuthenticatorData) -> String {
        "\(data.bytes.count) bytes, flags \(data.flags), \(data.aaguid), \(data.coseKey?.serialized().prefix(10) ?? []), \(data.extensions?.entries?.map(\.key) ?? [])"
    }

    /// Everything about an attestation that does not depend on its keys, its date or its OS build.
    private func shape(of attestation: Bytes) throws -> [String] {
        var reader = CBORReader(attestation[...])
        let object = try reader.read()
        let receiptBytes = object["attStmt"]?["receipt"]?.byteString ?? []
        let (receipt, signed) = (try Receipt(receiptBytes), try ASN1Node(parsing: receiptBytes))
        var lines = [
            "\(object.entries?.map(\.key) ?? []) \(object["attStmt"]?.entries?.map(\.key) ?? []) \(object["fmt"]?.string ?? "") \(object.serialized() == attestation)"
        ]
        lines.append(shape(of: try AuthenticatorData(object["authData"]?.byteString ?? [], isAttestation: true)))
        for der in object["attStmt"]?["x5c"]?.items?.compactMap(\.byteString) ?? [] {
            let fields = try #require(CertificateFields(der))
            lines.append(
                "\(fields.signatureAlgorithm) \(fields.keyAlgorithm) \(fields.serial.count) \(fields.validity.map(\.count)) \(fields.issuer.cut(at: ",").head) \(fields.subject.split(separator: ",").map { $0.cut(at: "=").head })"
            )
            lines += try fields.extensions.map { oid, isCritical, value in
                let content =
                    oid.hasSuffix("8.7")
                    ? "\(try ASN1Node(parsing: value).children.map(\.tagNumber))"
                    : ["8.2", "29.14", "29.35"].contains(where: oid.hasSuffix) ? "\(value.count)" : value.hex
                return "\(oid) \(isCritical) \(content)"
            }
        }
        lines += receipt.fields.map {
            "\($0.type) \([2, 6, 7].contains($0.type) ? $0.value.text : [4, 5].contains($0.type) ? "\($0.value.count)" : "")"
        }
        lines += receipt.certificates.compactMap(CertificateFields.init).map {
            "\($0.subject.cut(at: ",").head) \($0.keyAlgorithm) \($0.signatureAlgorithm) \($0.extensions.map(\.oid).filter { $0.hasPrefix("1.2.840") })"
        }
        return lines + [
            "\(receiptBytes.prefix(50)) \(signed[1, 0, 2, 1, 0, 0]?.content.count ?? 0) \(signed[1, 0]?.children.map(\.identifier) ?? []) \(receipt.hasSignedAttributes)"
        ]
    }
}
