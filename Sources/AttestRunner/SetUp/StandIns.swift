import AttestApple
import AttestPlatform
import AttestSystem

/// What takes the place of Apple inside a started server, beyond its settings, and what can be said of that.
struct StandIns: Sendable {
    private(set) var copy: ServerCopy?
    private(set) var preloads: Preloads?
    private var upstreams: Upstreams?
    /// What the server's environment gains.
    private(set) var variables: [String: String] = [:]

    init(
        for target: Target, config: Config, keys: Keys, sinkPorts: [Int]?, settings: [String: String],
        in folder: TemporaryFolder
    ) throws {
        guard let upstreams = target.intercepted, let sinkPorts else { return }
        self.upstreams = upstreams
        let environment = ProcessInfo.processInfo.environment.merging(settings) { $1 }.filter { !$0.value.isEmpty }
        let proxy = SinkProxy(
            host: config.sinkAddress, port: sinkPorts[0], authority: keys.authority, environment: environment)
        variables = try proxy.variables(in: folder)
        if target.hasPreloads {
            preloads = try Preloads(in: folder, leadingTo: proxy, authority: keys.authority, environment: environment)
        }
        // A preload leads a host wherever it stands, and a patched one only where a port may follow it.
        let ports = Dictionary(uniqueKeysWithValues: zip(StandIn.environments, sinkPorts))
        let hosts = target.hasPreloads ? [:] : StandIn.appleHosts.compactMapValues { ports[$0] }
        copy = target.folder.map { ServerCopy(of: $0, in: folder, authority: keys.authority, hosts: hosts) }
        for more in [preloads?.variables, copy?.variables] { variables.merge(more ?? [:]) { $1 } }
    }

    /// What a report says was replaced.
    func summary(of traffic: StandIn.Traffic) -> [String] {
        [copy?.summary, preloads?.summary(of: traffic)].compactMap { $0 }
            + (upstreams?.remarks(on: traffic.hosts) ?? [])
    }

    /// The option that has put the test root in the place of Apple's. Nil if none is known to have.
    var rootReplacer: String? {
        preloads?.hasReplacedRoot == true ? "--intercept" : copy?.hasReplacedRoot == true ? "--copy" : nil
    }

    /// What was tried in order to replace the root, in vain. Nil if nothing was.
    var vainAttempt: String? {
        let tried = [
            copy.map { "--copy found no App Attest root of Apple's in the folder \($0.folderName)." },
            preloads.map { "--intercept saw no signature verified under Apple's root. \($0.coverage)" },
        ].compactMap { $0 }
        return tried.isEmpty ? nil : tried.joined(separator: " ")
    }

    /// What to try next for a server that refuses the test root.
    var rootAdvice: String {
        if copy != nil {
            let other = preloads == nil ? "add --intercept for Node, Deno, Bun or Python, " : ""
            return
                "Copy a folder that holds the root and start the server by relative paths, \(other)or give the server a setting for its root."
        }
        return preloads == nil
            ? "If Apple's root is hard-coded in it, add --intercept for Node, Deno, Bun or Python, and --copy FOLDER for any other runtime."
            : "For another runtime, or a library that verifies in its own code, give --copy FOLDER."
    }

    /// The same for one whose pushes do not reach the sink.
    var pushAdvice: String {
        if let preloads {
            return preloads.coverage + " For another runtime, give --copy FOLDER in place of --intercept."
        }
        guard copy != nil else {
            return
                "The server was given APNS_SANDBOX_URL and APNS_PRODUCTION_URL. If Apple's hosts are hard-coded in it, add --intercept or --copy FOLDER. Otherwise, can it reach them (--sink-listen)?"
        }
        return
            "--copy leads only a host that is written out whole in a URL, and the client must trust the CA in SSL_CERT_FILE. Use --intercept for Node, Deno, Bun or Python, or have the server read APNS_SANDBOX_URL and APNS_PRODUCTION_URL."
    }
}
