import AttestChecks
import AttestSystem

extension Command {
    static let vectors = Command(
        name: "vectors", usage: "--out DIR", summary: "Write the golden vectors",
        example: "attestcheck vectors --out test/vectors",
        options: [Option("--out DIR", "the folder to write them to")]
    ) { arguments in
        guard let folder = arguments["--out"] else { throw arguments.usageError("--out is missing") }
        let files = try VectorFiles.all().map { (file: VectorFiles.file(named: $0, in: folder), content: $1) }
        for (file, _) in files { try file.check() }
        for (file, content) in files { try file.write(content) }
        Console.print("wrote \(files.count) files to \(folder)")
        return 0
    }
}
