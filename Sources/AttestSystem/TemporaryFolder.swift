import AttestCoding
import AttestPlatform

/// A private folder that is removed with this object.
package final class TemporaryFolder: Sendable {
    /// The folders that this process has yet to remove.
    private static let owned = Locked(Set<String>())
    package let path: String

    package init() throws {
        path = FileManager.default.temporaryDirectory.path + "/attestcheck-" + UUID().uuidString.prefix(13)
        Self.owned.with { [path] in _ = $0.insert(path) }
        guard mkdir(path, 0o700) == 0 else { throw InputError("cannot make the folder \(path): \(lastSystemError())") }
    }

    deinit { remove() }

    package func remove() {
        guard Self.owned.current.contains(path) else { return }
        try? FileManager.default.removeItem(atPath: path)
        disown()
    }

    /// Leaves it to someone else to remove the folder.
    func disown() { Self.owned.with { _ = $0.remove(path) } }

    static func removeAll() {
        for path in owned.current { try? FileManager.default.removeItem(atPath: path) }
    }

    /// Writes a file into the folder, and returns its path.
    package func file(_ name: String, _ content: String) throws -> String {
        try OutputFile("\(path)/\(name)", kind: "temporary file") { _ in true }.write(content.bytes)
        return "\(path)/\(name)"
    }
}
