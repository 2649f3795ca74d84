import AttestCoding
import AttestPlatform
import AttestSystem
import CZip

/// Patches the entries of a zip file, such as a jar, and those of the zip files inside it.
struct Archive {
    /// A larger entry is left as it is.
    private static let entryLimit = 32 << 20
    private static let depthLimit = 3

    private let patcher: Patcher
    /// How many more bytes may be unpacked.
    private var allowance = 4 << 30

    init(patcher: Patcher) { self.patcher = patcher }

    static func begins(_ content: Bytes) -> Bool { content.starts(with: [0x50, 0x4b, 3, 4]) }

    /// Returns each entry that was changed, with its subjects. A file that is no sound archive is left as it is.
    mutating func patch(fileAt path: String, depth: Int = 1) throws -> [String: Set<String>] {
        guard depth <= Self.depthLimit, let zip = ZipFile(path) else { return [:] }
        var changes: [String: Set<String>] = [:]
        var contents: [String: Bytes] = [:]
        try zip.forEachEntry { entry in
            guard entry.size <= Self.entryLimit, var content = zip.content(of: entry) else { return }
            allowance -= content.count
            guard allowance > 0 else { throw InputError("it unpacks to over 4 GiB") }
            let own = try patch(&content, at: path + ".attestcheck", depth: depth)
            for (inner, subjects) in own { changes[entry.name + inner] = subjects }
            if !own.isEmpty { contents[entry.name] = content }
        }
        if !contents.isEmpty { try zip.rewrite(replacing: contents) }
        return changes
    }

    /// An archive inside the archive is written to `spare` for a moment.
    private mutating func patch(_ content: inout Bytes, at spare: String, depth: Int) throws -> [String: Set<String>] {
        guard Self.begins(content) else { return ["": patcher.patch(&content)].filter { !$0.value.isEmpty } }
        defer { unlink(spare) }
        try Data(content).write(to: URL(fileURLWithPath: spare))
        let changes = try patch(fileAt: spare, depth: depth + 1)
        if !changes.isEmpty { content = try Files.read(spare, limit: 2 * Self.entryLimit) }
        return Dictionary(uniqueKeysWithValues: changes.map { ("!/" + $0, $1) })
    }
}
