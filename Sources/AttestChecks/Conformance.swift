import AttestCoding
import AttestNet
import AttestRunner
import AttestSystem

/// Runs the checks against a server, from your own tests.
///
///     let report = try await Conformance(startCommand: "node server.js").run()
///     #expect(report.exitCode == 0, "\(report.checks.filter { $0.status == .fail })")
public struct Conformance: Sendable {
    /// The ID of every check, for use as a test's arguments.
    public static var checkIDs: [String] { Catalogue.checks.map(\.id) }

    private let target: Target

    /// A config file, or the folder that `attestcheck init` made. By default `.attestcheck`, if it is there.
    public var configPath: String?
    /// Globs over check IDs, rules or findings. Empty is all of them.
    public var only: [String] = []
    public var skip: [String] = []
    /// The bearer secret that old builds shipped, or `none`. F1 cannot hold until this or the config says.
    public var leakedBearer: String?
    /// Also waits out the server's windows, and restarts a server that was started.
    public var isSlow = false

    /// For a server that is running, and trusts the root from `attestcheck init`.
    public init(url: String, roomURL: String? = nil) throws {
        target = Target(url: try ServerURL(url), roomURL: try roomURL.map(ServerURL.init))
    }

    /// For a server that the run starts through `sh -c`, with fresh keys and the protocol's settings, and ends again.
    public init(startCommand: String) { target = Target(launcher: ShellLauncher(start: startCommand)) }

    /// Throws only for bad configuration. A server that cannot be reached gives a report that says so.
    public func run() async throws -> RunReport {
        try await Threads.run {
            let workspace = try Workspace(configFile: configPath)
            var (config, options) = (workspace.config, RunOptions())
            (config.leakedBearer, options.isSlow) = (leakedBearer ?? config.leakedBearer, isSlow)
            let stage = try Stage(target, config: config, keys: workspace.keys(for: target))
            return try Catalogue.run(Selection(only: only, skip: skip), on: stage, options: options)
        }
    }
}
