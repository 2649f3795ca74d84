import AttestCoding
import AttestPlatform
import AttestSystem

/// What a copy of a folder must hold, such that no path in the copy leads to the user's own files.
struct Inventory: Sendable {
    struct File: Sendable {
        /// Within the copy.
        let name: String
        let source: String
    }

    static let byteLimit = 4 << 30
    static let entryLimit = 500_000

    private(set) var folders: [String] = []
    private(set) var files: [File] = []
    private(set) var links: [(name: String, destination: String)] = []
    private(set) var bytes = 0
    /// The real path of each tree that is copied, and its name in the copy.
    private var trees: [(source: String, name: String)] = []
    private let path: String

    init(of path: String) throws {
        self.path = path
        guard Files.isFolder(path), let real = Self.realPath(path) else {
            throw InputError("--copy needs a folder, and \(path) is none")
        }
        try addTree(real, as: ".")
    }

    private static func realPath(_ path: String) -> String? {
        guard let real = realpath(path, nil) else { return nil }
        defer { free(real) }
        return String(cString: real)
    }

    private mutating func addTree(_ source: String, as name: String) throws {
        trees.append((source, name))
        try add(source, as: name)
    }

    private mutating func add(_ source: String, as name: String) throws {
        var status = stat()
        guard lstat(source, &status) == 0 else { throw InputError("cannot read \(source): \(lastSystemError())") }
        switch status.st_mode & S_IFMT {
        case S_IFREG:
            files.append(File(name: name, source: source))
            bytes += Int(status.st_size)
        case S_IFDIR:
            folders.append(name)
            guard let entries = try? FileManager.default.contentsOfDirectory(atPath: source) else {
                throw InputError("cannot read the folder \(source): \(lastSystemError())")
            }
            // A `.git` may lead to a repository elsewhere, and no server needs it.
            for entry in entries where entry != ".git" { try add(source + "/" + entry, as: name + "/" + entry) }
        case S_IFLNK: try addLink(source, as: name)
        default: break
        }
        guard bytes <= Self.byteLimit, folders.count + files.count + links.count <= Self.entryLimit else {
            throw InputError(
                "\(path) is too large for --copy, whose limits are \(Self.byteLimit >> 30) GiB and \(Self.entryLimit) files, with all that its links lead to. They were passed at \(source)"
            )
        }
    }

    /// A link within the folder leads to the same place in the copy. What one leads to outside is copied too.
    private mutating func addLink(_ source: String, as name: String) throws {
        let up = String(repeating: "../", count: name.utf8.count { $0 == UInt8(ascii: "/") } - 1)
        // One that dangles may be meant for what a build makes.
        let written = Files.destination(ofLink: source).map { Files.absolute(Files.resolve($0, beside: source)) }
        guard let target = Self.realPath(source) ?? written else { return }
        if let tree = trees.first(where: { (target + "/").hasPrefix($0.source + "/") }) {
            return links.append((name, up + tree.name + target.dropFirst(tree.source.count)))
        }
        // An interpreter, such as a virtual environment's, finds its libraries from where it is installed.
        let isInstalled =
            Files.folder(of: target).hasSuffix("/bin") && name.contains("/bin/") && !Files.isFolder(target)
        if isInstalled || Files.folder(of: Files.absolute(written ?? target)) == "/dev" {
            links.append((name, isInstalled ? target : written ?? target))
        } else if Files.exists(target) {
            try addTree(target, as: name)
        }
    }
}
