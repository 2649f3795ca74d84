import AttestCoding
import AttestCrypto
import AttestMint
import AttestRunner
import AttestSystem

private enum Kind: String, CaseIterable {
    case attestation, assertion, receipt
}

private enum Format: String, CaseIterable {
    case json, base64, base64url, hex, raw
}

extension Command {
    static let mint = Command(
        name: "mint", usage: "attestation | assertion | receipt [OPTIONS]",
        summary: "Make one object, as a fake iPhone that keeps its key and counter",
        example: "attestcheck mint attestation --challenge \"$CHALLENGE\" --with generation=ios-27",
        options: Option.clientData + Option.app + [
            Option("--with DEVIATION", "a defect or a variant; `attestcheck list --deviations` shows them; repeatable"),
            Option("--device NAME", "whose key and counter to use; a new name is a new device (default: default)"),
            Option("--counter N", "in place of the device's next counter"),
            Option(
                "--format NAME",
                "json, with the key ID and all that a verifier needs (default), or base64, base64url, hex, raw"),
            Option("--at TIME", "the date of the leaf and the receipt (default: now)"),
            Option("--seed N", "use no stored device: the seed decides the key and, if init has not run, the CA"),
            .config,
        ], operands: 1...1
    ) { arguments in
        let (kind, format) = (
            try Kind("kind", named: arguments.operands[0]), try Format("format", named: arguments["--format"] ?? "json")
        )
        let deviations = try arguments.all("--with").map { try Deviation($0) }
        if let misfit = deviations.first(where: {
            $0.about?.kinds.contains(kind == .assertion ? .assertion : .attestation) == false
        }) {
            throw InputError("the deviation \(misfit) does not apply to \(kind == .receipt ? "a" : "an") \(kind)")
        }
        let (clientData, now) = (try arguments.clientData(), try arguments.time("--at") ?? Int(unixTime()))
        let (workspace, wanted) = (
            try arguments.workspace(), try arguments.int("--counter", in: 0...Int(UInt32.max)).map(UInt32.init)
        )

        func mint(with device: inout FakeDevice) throws -> Bytes {
            let previous = device.counter
            var minted: Minted
            if kind == .assertion {
                guard wanted != nil || previous < .max else {
                    throw InputError("this device's counter is at its end: use another --device")
                }
                minted = Minting(device, deviations).assertion(
                    clientDataHash: clientData.hash, counter: wanted ?? previous + 1)
                device.counter = max(previous, wanted ?? previous + 1)
            } else {
                let counter = wanted.map { [Deviation.part(.counter, .replace(Bytes(bigEndian: $0, count: 4)))] } ?? []
                minted = Minting(device, deviations + counter).attestation(clientDataHash: clientData.hash, at: now)
            }
            if kind == .receipt { minted.object = minted.receipt }
            guard format == .json else {
                return TextEncoding(rawValue: format.rawValue).map { $0.encode(minted.object) + [10] } ?? minted.object
            }
            let common: JSON = [
                "op": .string(kind.rawValue), "appID": .string(device.appID), "keyID": .string(device.keyID.base64),
                "publicKey": .string(device.publicKey.base64),
                kind == .assertion ? "clientData" : "challenge": clientData.bytes.map { .string($0.base64) },
                "clientDataHash": .string(clientData.hash.base64), kind.rawValue: .string(minted.object.base64),
            ]
            let own: JSON =
                kind == .assertion
                ? [
                    "publicKeyPEM": PublicKey(point: device.publicKey).map { .string($0.pem) },
                    "previousCounter": JSON(previous), "counter": JSON(wanted ?? device.counter),
                ]
                : [
                    "environment": device.isProduction ? "production" : "development",
                    "now": .string(CivilTime(now).iso8601),
                    kind == .receipt ? "receiptRootPEM" : "rootPEM": .string(
                        kind == .receipt ? device.authority.receiptRootPEM : device.authority.rootPEM),
                ]
            return common.adding(own).compact + [10]
        }

        let config = workspace.config
        if arguments.has("--seed") {
            let seed = try arguments.seed()
            var device = FakeDevice(
                appID: config.appID, authority: workspace.keys?.authority ?? TestAuthority(seed: seed),
                isProduction: config.isProduction, seed: seed,
                traits: deviations.filter { $0.name == Setting.key.rawValue })
            Console.write(try mint(with: &device))
        } else {
            let store = DeviceStore(
                workspace, keepsAppID: !arguments.has("--app-id"), keepsEnvironment: !arguments.has("--environment"))
            Console.write(try store.using(arguments["--device"] ?? "default", deviations: deviations, mint))
        }
        return 0
    }
}
