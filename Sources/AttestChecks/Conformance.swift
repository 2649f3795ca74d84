import AttestCoding
import AttestNet
import AttestProfile
import AttestRunner
import AttestSystem

/// Runs the checks against a server, from your own tests.
///
///     let report = try await Conformance(startCommand: "node server.js").run()
///     #expect(report.exitCode == 0, "\(report.checks.filter { $0.status == .fail })")
public struct Conformance: Sendable {
    /// The ID of every check, for use as a test's arguments.
    public static var checkIDs: [String] { Catalogue.checks.map(\.id) }

    private var target: Target

    /// A config file, or the folder that `attestcheck init` made. By default `.attestcheck`, if it is there.
    public var configPath: String?
    /// A profile's file, in place of the config's profile.
    public var profilePath: String?
    /// A file of failures that are known, and do not fail the run.
    public var baselinePath: String?
    /// The team ID, a dot, and the bundle ID, in place of the config's.
    public var appID: String?
    /// Globs over check IDs, rules or findings. Empty is all of them.
    public var only: [String] = []
    public var skip: [String] = []
    /// The bearer secret that old builds shipped, or `none`. F1 cannot hold until this or the config says.
    public var leakedBearer: String?
    /// Also waits out the server's windows, and restarts a server that was started.
    public var isSlow = false
    /// Lets should rules fail the run too.
    public var isStrict = false

    /// Publishes though no push reaches the sink. It is for a server that is known to push nowhere.
    public var allowsUnseenPushes: Bool {
        get { target.allowsUnseenPushes }
        set { target.allowsUnseenPushes = newValue }
    }

    /// For a server that is running, and trusts the root from `attestcheck init`.
    public init(url: String, roomURL: String? = nil) throws {
        target = Target(url: try ServerURL(url), roomURL: try roomURL.map(ServerURL.init))
    }

    /// For a server that the run starts through `sh -c`, with fresh keys and the protocol's settings, and ends again.
    public init(startCommand: String) { target = Target(launcher: ShellLauncher(start: startCommand)) }

    /// The same, for a server that a profile's file describes. `baseline` is a file of failures that are known.
    public init(startCommand: String, profile: String, baseline: String? = nil) {
        self.init(startCommand: startCommand)
        profilePath = profile
        baselinePath = baseline
    }

    /// Throws only for bad configuration. A server that cannot be reached gives a report that says so.
    public func run() async throws -> RunReport { try await Threads.run { try play() } }

    private func play() throws -> RunReport {
        let workspace = try Workspace(configFile: configPath)
        let baseline = try baselinePath.map(Baseline.init(path:))
        var config = workspace.config
        if let profilePath { config.profile = try Profile(path: profilePath) }
        if let appID { try config.setAppID(appID) }
        config.leakedBearer = leakedBearer ?? config.leakedBearer
        var options = RunOptions()
        options.isSlow = isSlow

        let deployment = try Deployment(target, config: config, keys: workspace.keys(for: target))
        var report = try Catalogue.run(Selection(only: only, skip: skip), on: deployment, options: options)
        report.isStrict = isStrict
        if let baseline { BaselineComparison(.run, among: Catalogue.checks).apply(baseline, to: &report) }
        return report
    }
}
