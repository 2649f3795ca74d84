import AttestCoding
import AttestMint
import AttestPlatform
import AttestSystem

/// A server's folder, which is only read.
package protocol ServerFolder: Sendable {
    var path: String { get }

    /// Copies it, with the authority's roots in the place of Apple's, and each host led to a port of localhost.
    /// Returns each file that differs, with the titles of the roots and the names of the hosts that it held.
    func copy(to destination: String, trusting authority: TestAuthority, leading hosts: [String: Int]) throws
        -> [String: Set<String>]
}

/// The private copy of its folder in which a server runs under `--copy`.
final class ServerCopy: Sendable {
    /// Holds the copy's path.
    static let variable = "ATTESTCHECK_COPY"
    /// A build may leave folders that cannot be written to.
    private static let removal = #"read -r _; chmod -R u+rwx "$DOOMED"; rm -rf -- "$DOOMED""#

    private let original: any ServerFolder
    private let authority: TestAuthority
    private let hosts: [String: Int]
    /// Holds the copy, and the caches of whatever is built there.
    private let home: String
    private let changes = Locked<[String: Set<String>]?>(nil)

    init(of original: any ServerFolder, in folder: TemporaryFolder, authority: TestAuthority, hosts: [String: Int]) {
        self.original = original
        self.authority = authority
        self.hosts = hosts
        home = folder.path + "/copy"
    }

    private var path: String { home + "/server" }

    /// What the server's environment gains, so that nothing that is built in the copy lands in the user's caches.
    var variables: [String: String] {
        let own = ProcessInfo.processInfo.environment
        let caches = [
            "XDG_CACHE_HOME", "TMPDIR", "GOCACHE", "GOTMPDIR", "GOBIN", "DENO_DIR", "BUN_RUNTIME_TRANSPILER_CACHE_PATH",
            "CCACHE_DIR", "UV_CACHE_DIR", "PIP_CACHE_DIR", "CARGO_INSTALL_ROOT",
        ]
        // These do nothing unless they are set.
        let chosen = ["NODE_COMPILE_CACHE", "PYTHONPYCACHEPREFIX", "TURBO_CACHE_DIR"].filter { own[$0] != nil }
        var variables = Dictionary(uniqueKeysWithValues: (caches + chosen).map { ($0, home + "/caches") })
        variables[Self.variable] = path
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] { variables[name] = path + "/target" }
        variables["RUSTC_WRAPPER"] = ""
        variables["GRADLE_OPTS"] =
            own["GRADLE_OPTS", default: ""] + " -Dorg.gradle.caching=false -Dorg.gradle.daemon=false"
        variables["MAVEN_OPTS"] = own["MAVEN_OPTS", default: ""] + " -Dmaven.install.skip=true"
        // They keep installed tools there, which could not be fetched again.
        variables["POETRY_CACHE_DIR"] = own["POETRY_CACHE_DIR"] ?? Self.usersCache("pypoetry")
        variables["COREPACK_HOME"] = own["COREPACK_HOME"] ?? Self.usersCache("node/corepack")
        return variables
    }

    /// Nil if there is none.
    private static func usersCache(_ name: String) -> String? {
        let own = ProcessInfo.processInfo.environment
        let homes =
            [own["XDG_CACHE_HOME"]] + [".cache", "Library/Caches"].map { name in own["HOME"].map { $0 + "/" + name } }
        return homes.compactMap { $0.map { $0 + "/" + name } }.first(where: Files.isFolder)
    }

    /// Does nothing the second time, so that a restart finds what the server has stored.
    func make() throws {
        guard changes.current == nil else { return }
        // No server's watchdog is there yet, should this process be killed.
        let remover = try ChildProcess(shell: Self.removal, environment: ["DOOMED": Files.folder(of: home)])
        remover.exemptFromKillAll()
        defer { remover.end(gracefully: false) }
        try Files.makeFolder(home + "/caches")
        // Deno keeps what it has downloaded beside what it has compiled.
        if let deno = ProcessInfo.processInfo.environment["DENO_DIR"].map(Files.absolute) ?? Self.usersCache("deno") {
            for name in ["remote", "deps", "npm"] where Files.isFolder("\(deno)/\(name)") {
                symlink("\(deno)/\(name)", "\(home)/caches/\(name)")
            }
        }
        let found = try original.copy(to: path, trusting: authority, leading: hosts)
        changes.with { $0 = found }
    }

    func remove() {
        guard Files.exists(home) else { return }
        let remover = try? ChildProcess(shell: Self.removal, environment: ["DOOMED": home])
        remover?.closeInput()
        _ = remover?.finish(until: Deadline(in: 120))
    }

    var folderName: String { original.path }

    var hasReplacedRoot: Bool { changes.current?.values.contains { $0.contains(AppleRoot.attestation.title) } == true }

    /// What a report says was changed. Nil if no copy was made.
    var summary: String? {
        guard let changes = changes.current else { return nil }
        guard !changes.isEmpty else { return "--copy found nothing of Apple's in \(original.path)." }
        let groups = Dictionary(grouping: changes.keys) { changes[$0] ?? [] }.map { things, files in
            let named = things.sorted().map { hosts[$0] == nil ? "Apple's \($0)" : $0 }
            return "\(named.joined(separator: " and ")) in \(files.sorted().listed(atMost: files.count))"
        }
        return "--copy replaced \(groups.sorted().joined(separator: "; "))."
    }
}
