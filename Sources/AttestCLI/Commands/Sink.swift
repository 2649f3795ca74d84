import AttestApple
import AttestCoding
import AttestCrypto
import AttestMint
import AttestRunner
import AttestSystem

extension Command {
    static let sink = Command(
        name: "sink", usage: "[OPTIONS]",
        summary: "Stand in for APNs and the receipt service, for your own tests",
        example: "attestcheck sink --app-id ABCDE12345.com.example.app --sink-listen 127.0.0.1:8443",
        options: [
            Option("--sink-listen HOST[:PORT]", "the sandbox at PORT, production at the next (default: loopback)"),
            Option("--apns-key FILE", "take JWTs that this .p8 key has signed, in place of the test key's"),
            Option("--apns-key-id ID", "that key's ID"), .riskMetric, .config,
        ] + Option.app
    ) { arguments in
        let workspace = try arguments.workspace()
        let config = workspace.config
        var keys = workspace.keys ?? Keys()
        keys.apnsKeyID = arguments["--apns-key-id"] ?? keys.apnsKeyID
        if let file = arguments["--apns-key"] {
            guard arguments.has("--apns-key-id") else { throw arguments.usageError("--apns-key needs --apns-key-id") }
            guard let key = PrivateKey(pem: try Files.read(file).withoutByteOrderMark.text) else {
                throw InputError("\(file) does not hold a P-256 key in PKCS#8, as Apple's .p8 files do")
            }
            keys.apnsKey = key
        }

        Interrupt.watch()
        let account = keys.account(config)
        let printer = LinePrinter(backlog: RecordingSink.limit)
        let receipts = ReceiptService(account: account, authority: keys.authority, metric: config.riskMetric)
        let sink = RecordingSink(
            account: account, receipts: receipts, names: [config.sinkName, config.sinkListen], announce: printer.print)
        let authority = TLSAuthority(keys.authority)
        let standIn = try StandIn(
            host: config.sinkListen, ports: config.sinkPorts ?? [0, 0], names: [config.sinkName], authority: authority,
            handler: sink.react)

        let folder = try TemporaryFolder()
        var settings = keys.appleSettings(config, sinkPorts: standIn.ports)
        settings["APNS_CA_FILE"] = try folder.file("tls-ca.pem", authority.root.pem)
        settings["APP_ATTEST_RECEIPT_ROOT_CERT_FILE"] = try folder.file(
            "receipt-root.pem", keys.authority.receiptRootPEM)
        if arguments.has("--apns-key") { settings["APNS_KEY_PEM"] = nil }
        let members = settings.sorted { $0.key < $1.key }.map { JSON.Member($0, .string($1)) }
        let opening: JSON = ["version": JSON(RecordingSink.version), "settings": .object(members)]
        printer.start(with: opening.compact)
        if workspace.keys == nil {
            Console.warn("these keys are new. To keep them, and to mint receipts for the sink, run `attestcheck init`")
        }
        Deadline.never.sleep()
        standIn.stop()
        printer.finish()
        folder.remove()
        return 0
    }
}
