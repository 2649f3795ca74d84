import AttestCoding
import AttestOpenAPI
import AttestRunner
import AttestSystem

extension Command {
    static let initialise = Command(
        name: "init", usage: "[FOLDER] [OPTIONS]",
        summary: "Make a private test CA, a config, a profile and the server's settings",
        example: "attestcheck init --app-id ABCDE12345.com.example.app",
        options: Option.app + [
            Option("--sink-listen HOST[:PORT]", "where the APNs sink will listen"),
            Option("--openapi FILE", "draft the profile's routes from an OpenAPI 3 document, in JSON or YAML"),
        ],
        operands: 0...1
    ) { arguments in
        let folder = arguments.operands.first ?? Workspace.defaultFolder
        var config = Config()
        try arguments.apply(to: &config)
        let draft = try arguments["--openapi"].map { try ProfileDraft(openAPI: Files.read($0), file: $0) }
        let files = try WorkspaceWriter(folder: folder).write(startingFrom: config, draft: draft?.text)
        for (name, wasKept) in files { Console.print("  \(wasKept ? "kept " : "wrote")  \(folder)/\(name)") }
        if let draft {
            Console.print("\n\(draft.summary) This could not be worked out:")
            for doubt in draft.doubts { Console.print("  - " + doubt) }
        }
        let stored = try Workspace(configFile: folder).config
        var wanted = stored
        try arguments.apply(to: &wanted)
        guard
            (wanted.appID, wanted.isProduction, wanted.sinkListen) == (
                stored.appID, stored.isProduction, stored.sinkListen
            ),
            wanted.sinkPorts == stored.sinkPorts
        else {
            throw InputError(
                "\(folder)/config.json5 is never overwritten, and says otherwise than the options: edit it, and run init again"
            )
        }
        Console.print(
            """

            A server that trusts this root accepts fake devices. It must never be production.

            1. Give your test server the settings in \(folder): server.sh is for a shell, server.env for
               `node --env-file` and wrangler, and compose.env for compose. Above all it must trust
               \(Files.absolute(folder))/root.pem in place of Apple's root.
            2. If its routes are not the built-in protocol's, describe them in \(folder)/profile.json5.
            3. attestcheck run http://127.0.0.1:8787\(folder == Workspace.defaultFolder ? "" : " --config " + folder.shellQuoted) --leaked-bearer none
            """)
        return 0
    }
}
