import AttestApple
import AttestCoding
import AttestCopying
import AttestCrypto
import AttestNet
import AttestProfile
import AttestRunner
import AttestSystem

extension Option {
    static let config = Option("--config FILE", "the config (default: .attestcheck/config.json5, if it is there)")
    static let seed = Option("--seed N", "decides the scenarios; keys and identifiers are fresh in every play")
    static let app = [
        Option("--app-id TEAM.BUNDLE", "the App ID"),
        Option("--environment NAME", "App Attest's environment: production or development"),
    ]

    static let riskMetric = Option("--risk-metric N", "the fraud-risk metric of each refreshed receipt (default: 1)")

    static let secretNames = ["--leaked-bearer", "--leaked-key", "--message-key"]

    /// For the commands that talk to a server.
    static let target =
        [
            Option(
                "--start COMMAND", "start the server with sh -c, with fresh keys and its settings in the environment"),
            Option("--intercept", "replace Apple's root and all outside hosts in a Node, Deno, Bun or Python server"),
            Option("--copy FOLDER", "start it in a private copy of FOLDER, with Apple's root and hosts replaced there"),
            Option(
                "--stub HOST=FILE", "with either, answer each request for HOST with 200 and FILE", isRepeatable: true),
            Option("--port N", "where the started server listens, if it does not read $PORT"),
            Option("--stop COMMAND", "also run this to end it, for what lives outside its process group"),
            Option("--wait SECONDS", "how long a started server may take to answer (default: 30)"),
            Option("--room-url URL", "where the rooms are, if not at URL; alone, only rooms are tested"),
            config, Option("--profile FILE", "the server's wire, in place of the config's profile"),
        ] + app + [
            Option("--leaked-bearer VALUE", "the bearer secret that old builds shipped, or none"),
            Option("--leaked-key VALUE", "a message key that old builds shipped, or none"),
            Option("--message-key VALUE", "the key of signed messages, if it is not the one from init"),
            Option(
                "--sink-listen HOST[:PORT]", "where the APNs sink listens: the sandbox at PORT, production at the next"),
            Option(
                "--allow-unseen-pushes", "publish though no push reaches the sink, for a server that pushes nowhere"),
            riskMetric,
            Option("--ca FILE", "trust this CA alone for TLS; a started server is then reached over https"),
            Option("--any-host", "with --ca, skip the check of the certificate's name"),
            Option("--rate N", "requests a second at most (default: no limit on loopback, 20 elsewhere)"),
            Option("--timeout SECONDS", "after which a reply, push or message is missing (default: 5)"),
            Option("--jobs N", "how many scenarios run at once (default: 8)"),
            Option("--verbose", "print each exchange, with its signed strings, and list each check"), seed,
        ]
}

extension Arguments {
    /// The config file, with the options over it.
    func workspace() throws -> Workspace {
        var workspace = try Workspace(configFile: self["--config"])
        try apply(to: &workspace.config)
        return workspace
    }

    func apply(to config: inout Config) throws {
        if let path = self["--profile"] { config.profile = try Profile(path: path) }
        if let appID = self["--app-id"] { try config.setAppID(appID) }
        if let name = self["--environment"] {
            config.isProduction = try AttestEnvironment("environment", named: name) == .production
        }
        for name in Option.secretNames where self[name]?.isEmpty == true {
            throw InputError("\(name) is empty. Is the variable that should hold it set?")
        }
        config.leakedBearer = self["--leaked-bearer"] ?? config.leakedBearer
        config.leakedKey = self["--leaked-key"] ?? config.leakedKey
        config.messageKey = self["--message-key"] ?? config.messageKey
        config.rate = try positive("--rate") ?? config.rate
        config.timeout = try positive("--timeout") ?? config.timeout
        config.riskMetric = try int("--risk-metric", in: ReceiptService.metrics) ?? config.riskMetric
        guard let listen = self["--sink-listen"] else { return }
        guard let (host, port) = ServerURL.split(listen), port != 65535 else {
            throw InputError("--sink-listen needs HOST or HOST:PORT, not '\(listen)'")
        }
        (config.sinkListen, config.sinkPorts) = (host, port.map { [$0, $0 + 1] } ?? config.sinkPorts)
    }

    private var sendsNothing: Bool { has("--dry-run") }

    func target(url: String?) throws -> Target {
        var target = Target(url: try url.map(ServerURL.init), roomURL: try self["--room-url"].map(ServerURL.init))
        if let start = self["--start"] {
            guard url == nil, target.roomURL == nil else { throw usageError("give a URL or --start, not both") }
            target.port = try int("--port", in: 1...65535)
            target.folder = try self["--copy"].map { try PatchedFolder($0, showProgress: Console.showLongWork) }
            target.launcher = ShellLauncher(start: target.placing(start), stop: self["--stop"].map(target.placing))
            if sendsNothing { target.url = try ServerURL("http://server.invalid") }
        } else if let option = ["--stop", "--intercept", "--copy", "--port"].first(where: has) {
            throw usageError("\(option) goes with --start")
        } else if url == nil, target.roomURL == nil {
            guard sendsNothing else {
                throw usageError("give the server's URL, or --start COMMAND: nothing has a default target")
            }
            target.url = try ServerURL("http://server.invalid")
        }
        target.fixesSinkPorts = self["--sink-listen"].flatMap(ServerURL.split)?.port != nil
        target.intercepted = try upstreams()
        target.hasPreloads = has("--intercept")
        target.allowsUnseenPushes = has("--allow-unseen-pushes")
        target.allowsWrites = !has("--apple-root-only") || has("--allow-writes")
        if let option = ["--intercept", "--copy"].first(where: has), has("--apple-root-only") {
            throw usageError("\(option) makes the server trust the test root, which --apple-root-only forbids")
        }
        target.wait = try positive("--wait") ?? target.wait
        guard let file = self["--ca"] else {
            guard !has("--any-host") else {
                throw InputError(
                    "--any-host needs --ca: without a pinned CA, skipping the name check would trust any certificate")
            }
            return target
        }
        target.trust = TLSTrust(
            roots: try X509Certificate.all(in: Files.read(file), named: file), checksName: !has("--any-host"))
        return target
    }

    private func upstreams() throws -> Upstreams? {
        guard has("--intercept") || has("--copy") else {
            if has("--stub") { throw usageError("--stub goes with --intercept or --copy") }
            return nil
        }
        return try all("--stub").reduce(into: Upstreams()) { upstreams, stub in
            guard case (let host, let file?) = stub.cut(at: "=") else {
                throw usageError("--stub needs HOST=FILE, not '\(stub)'")
            }
            try upstreams.stub(host, with: Files.read(file).withoutByteOrderMark)
        }
    }

    /// A printed command that is run as it is would test the placeholder, and pass.
    private func refusePlaceholders() throws {
        let words = options.map { ($0.name, $0.value ?? "") } + operands.map { ("an operand", $0) }
        // Reports that users have kept may have the word SECRET.
        for (name, value) in words
        where value.contains(Secrets.placeholder) || (Option.secretNames.contains(name) && value == "SECRET") {
            throw InputError(
                "\(name) holds a report's placeholder, '\(value.shortened(to: 80))': put the secret in its place")
        }
    }

    func deployment(url: String?) throws -> Deployment {
        try refusePlaceholders()
        let (target, workspace) = (try target(url: url), try workspace())
        if has("--apple-root-only"), !sendsNothing, !workspace.config.hasRealAppID {
            throw usageError(
                "--apple-root-only needs your app's own --app-id, as in ABCDE12345.com.example.app, and not \(workspace.config.appID): "
                    + "a fake device that claims another app is refused whatever roots the server trusts")
        }
        let isDry = sendsNothing
        let print: @Sendable (Exchange) -> Void = { exchange in
            let text =
                "# \(exchange.sent.step.summary.shortened(to: 2000).inert)\n\(exchange.transcript(width: 2000))\n"
            isDry ? Console.print(text) : Console.tell(text)
        }
        let keys = workspace.keys(for: target)
        let observer = isDry || has("--verbose") ? print : nil
        let standIn = sendsNothing ? Rehearsal() : nil
        return try Deployment(target, config: workspace.config, keys: keys, standIn: standIn, observer: observer)
    }
}
