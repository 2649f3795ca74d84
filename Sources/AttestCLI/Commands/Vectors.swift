import AttestChecks
import AttestSystem

extension Command {
    static let vectors = Command(
        name: "vectors", usage: "--out DIR", summary: "Write the golden vectors",
        example: "attestcheck vectors --out test/vectors",
        options: [Option("--out DIR", "the folder to write them to")]
    ) { arguments in
        guard let folder = arguments["--out"] else { throw arguments.usageError("--out is missing") }
        let files = try VectorFiles.all()
        // The one name that a folder is likely to have already.
        if let readme = try? Files.read(folder + "/README.md"), !readme.starts(with: "# Golden vectors".utf8) {
            throw arguments.usageError("\(folder)/README.md would be overwritten: give a folder of the vectors' own")
        }
        for (name, content) in files { try Files.write(content, to: "\(folder)/\(name)") }
        Console.print("wrote \(files.count) files to \(folder)")
        return 0
    }
}
