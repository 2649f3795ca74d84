import AttestCoding
import AttestFaults
import AttestMint
import AttestNet
import AttestPlatform
import AttestReference
import AttestRunner
import AttestSystem

extension Command {
    static let serve = Command(
        name: "serve", usage: "[OPTIONS]",
        summary: "Run the reference server, with its settings from the environment or from init",
        example: "attestcheck run --start 'attestcheck serve --fault room-key-from-query' --only F4",
        options: [
            Option("--fault NAME", "make this mistake; `attestcheck list --faults` shows them", isRepeatable: true),
            Option("--pre-audit", "make all the mistakes that the audit found"),
            Option("--lenient", "take the other choice on every point that the protocol leaves open"),
            Option("--port N", "in place of $PORT (default: 8787)"), Option("--listen HOST", "in place of 127.0.0.1"),
            Option("--tls", "serve https and wss, under the CA in .attestcheck/tls-ca.pem or else a new one"),
            Option("--ca-out FILE", "with --tls, write that CA's certificate here"), .config,
        ], dependencies: [.only("--ca-out", with: "--tls")]
    ) { arguments in
        let faults = Set(try arguments.list("--fault").map(Fault.init(named:))).union(
            arguments.has("--pre-audit") ? Fault.preAudit : [])
        var environment = ProcessInfo.processInfo.environment
        let isSelfContained = environment["APP_TEAM_ID"]?.isEmpty == false && !arguments.has("--config")
        let workspace = isSelfContained && !arguments.has("--tls") ? nil : try arguments.workspace()
        if !isSelfContained, let workspace, workspace.keys != nil {
            environment.merge(try workspace.serverSettings()) { own, _ in own }
        }
        environment["PORT"] = try arguments.int("--port", in: 0...65535).map(String.init) ?? environment["PORT"]
        var settings = try ReferenceSettings(environment: environment, faults: faults)
        (settings.isLenient, settings.host) = (arguments.has("--lenient"), arguments["--listen"] ?? settings.host)

        let folder = arguments.has("--tls") ? try TemporaryFolder() : nil
        if let folder {
            let authority = TLSAuthority(workspace?.keys?.authority ?? TestAuthority())
            let chain = authority.serve(.valid, at: Int(unixTime()), alsoNamed: [settings.host])
            settings.identity = try TLSIdentity(chain: chain.certificates, key: chain.key)
            let path =
                arguments["--ca-out"] ?? (workspace?.keys == nil ? folder.path : workspace?.folder ?? "")
                + "/tls-ca.pem"
            try Workspace.rootFile(at: path).write(authority.root.pem.bytes)
            Console.print("clients need --ca \(path.shellQuoted)")
        }
        Interrupt.watch()
        let server = try ReferenceServer(settings)
        let host = ServerURL.bracketed(settings.host)
        Console.print(
            "listening on http\(folder == nil ? "" : "s")://\(host):\(server.port)"
                + (faults.isEmpty ? "" : ", with faults: " + faults.map(\.name).sorted().joined(separator: ", ")))
        if !faults.isDisjoint(with: [.legacyBearer, .leakedKeyAccepted]) {
            Console.print("its leaked secret is \(Fault.leakedSecret)")
        }
        Deadline.never.sleep()
        server.stop()
        folder?.remove()
        return 0
    }
}
