import AttestChecks
import AttestCoding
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
            .deviations,
            Option("--device NAME", "whose key and counter to use; a new name is a new device (default: default)"),
            Option("--counter N", "in place of the device's next counter"),
            Option(
                "--format NAME",
                "json, with the key ID and all that a verifier needs (default), or base64, base64url, hex, raw"),
            Option("--at TIME", "the date of the leaf and the receipt (default: now)"),
            Option("--seed N", "use no stored device: the seed decides the key and, if init has not run, the CA"),
            .config,
        ], dependencies: [.never(["--device"], with: "--seed")], operands: 1...1
    ) { arguments in
        let (kind, format) = (
            try Kind("kind", named: arguments.operands[0]), try Format("format", named: arguments["--format"] ?? "json")
        )
        let deviations = try arguments.deviations()
        if let misfit = deviations.first(where: {
            !$0.objects.contains(kind == .assertion ? .assertion : .attestation)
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
                return ByteEncoding(rawValue: format.rawValue).map { $0.encode(minted.object) + [10] } ?? minted.object
            }
            let (base64, counter) = (HarnessRequest.base64, JSON(wanted ?? device.counter))
            let request =
                switch kind {
                case .attestation:
                    HarnessRequest.attestation(of: device, keyID: device.keyID, at: now).adding([
                        "publicKey": base64(device.publicKey), "challenge": base64(clientData.bytes),
                    ])
                case .assertion:
                    HarnessRequest.assertion(of: device, previousCounter: previous, clientData: clientData.bytes)
                        .adding([
                            "keyID": base64(device.keyID), "counter": counter,
                        ])
                case .receipt:
                    HarnessRequest.receipt(of: device, at: now).adding([
                        "keyID": base64(device.keyID), "challenge": base64(clientData.bytes),
                        "environment": device.isProduction ? "production" : "development",
                    ])
                }
            let object: JSON = ["clientDataHash": base64(clientData.hash), kind.rawValue: base64(minted.object)]
            return request.adding(object).compact + [10]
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
