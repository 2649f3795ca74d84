import AttestCoding

/// A shell that cleans up after a command if this process dies first, as it does under SIGKILL.
///
/// It waits for the end of a pipe that only this process holds open.
package final class Watchdog: Sendable {
    /// Its values come from the environment, so that a `pkill -f` for the command or for attestcheck spares it.
    private static let script = """
        exec >/dev/null 2>&1
        read -r group && { read -r _; kill -s KILL -- "-$group"; sh -c "$WATCHDOG_STOP"; }
        chmod -R u+rwx "$WATCHDOG_FOLDER"; rm -rf -- "$WATCHDOG_FOLDER"
        """

    /// The command, in a process group of its own.
    package let process: ChildProcess
    private let shell: ChildProcess
    private let folder: TemporaryFolder

    /// Starts `command`. Cleaning up is to kill its process group, run `stop`, and remove `folder`.
    package init(command: String, stop: String?, environment: [String: String], folder: TemporaryFolder) throws {
        self.folder = folder
        let own = ["WATCHDOG_STOP": stop ?? "", "WATCHDOG_FOLDER": folder.path]
        shell = try ChildProcess(shell: Self.script, environment: environment.merging(own) { $1 })
        shell.exemptFromKillAll()
        // The command waits for a line, so that it never runs unwatched.
        process = try ChildProcess(
            ["/bin/sh", "-c", #"read -r _ && exec /bin/sh -c "$1""#, "sh", command], environment: environment)
        guard shell.send("\(process.pid)\n".bytes, until: Deadline(in: 5)),
            process.send("\n".bytes, until: Deadline(in: 5))
        else { throw InputError("cannot start a shell for: \(command)") }
    }

    /// Says that the caller has cleaned up.
    package func dismiss() { shell.end(gracefully: false) }

    /// Has the shell clean up now, in the background, where it may outlast this process.
    package func handOver() {
        folder.disown()
        shell.disown()
    }
}
