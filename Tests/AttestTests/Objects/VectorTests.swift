import AttestChecks
import AttestCoding
import AttestMint
import AttestNet
import AttestReference
import AttestRunner
import AttestSystem
import AttestVerify
import Testing

private func stored(_ kind: Vector.Kind) throws -> Document {
    try Files.document("\(projectRoot)/Vectors/\(kind).json")
}

@Suite struct GoldenVectors {
    @Test func regenerateByteForByte() throws {
        let files = try VectorFiles.all()
        #expect(Files.list(projectRoot + "/Vectors", suffix: "").count == files.count)
        #expect(files.map(\.content.count).reduce(0, +) < 5_000_000)
        let stale = try files.filter { try Files.read("\(projectRoot)/Vectors/\($0.name)") != $0.content }.map(\.name)
        #expect(stale == [], "run `make generated`")
    }

    @Test(arguments: Vector.Kind.allCases) func haveUniqueIDsAndValidTwins(_ kind: Vector.Kind) throws {
        let vectors = try stored(kind).json["vectors"]?.array ?? []
        #expect(Set(vectors.map { $0["id"] }).count == vectors.count)
        #expect(vectors.contains { $0["verdict"] == "refuse" })
        for vector in vectors where vector["verdict"] == "refuse" {
            #expect(
                vectors.first { $0["id"] == vector["twin"] }?["verdict"] == "accept", "\(vector["id"]?.string ?? "")")
        }
    }

    @Test(arguments: Vector.Kind.allCases.filter(\.isForLibraries)) func getTheirVerdictFromTheVerifier(
        _ kind: Vector.Kind
    ) throws {
        for vector in try stored(kind).json["vectors"]?.array ?? [] {
            // Attestations must come out the same at any time that their chains cover.
            for time in kind == .attestations ? ["2020-01-02T00:00:00Z", "2049-12-30T00:00:00Z"] : [nil] {
                let answer = LineAdapter.answer(
                    (vector["request"] ?? .null).adding(["now": time.map(JSON.string)]).compact)
                #expect(
                    [answer["verdict"], answer["reason"]] == [vector["verdict"], vector["reason"]],
                    "\(vector["id"]?.string ?? "")")
            }
        }
    }

    /// Each recipe is played with the golden cast and clock, so the server gets the very request that the vector holds.
    @Test(arguments: Vector.Kind.allCases.filter { !$0.isForLibraries }) func getTheirVerdictFromTheServer(
        _ kind: Vector.Kind
    ) throws {
        let (file, keys, clock) = (
            try stored(kind), VectorMaker.goldenKeys, { @Sendable in Double(VectorMaker.goldenTime) }
        )
        for (recipe, vector) in zip(try Vector.recipes(in: file), file.json["vectors"]?.array ?? []) {
            var settings = try ReferenceSettings(
                environment: keys.settings(Config(), sinkPorts: nil).merging(["PORT": "0"]) { $1 })
            settings.clock = clock
            let server = try ReferenceServer(settings)
            defer { server.stop() }
            let deployment = try Deployment(
                Target(pushingNowhereAt: server.port), config: Config(), keys: keys,
                prefix: VectorMaker.goldenCast.prefix, clock: clock)
            let subject = try #require(
                recipe.steps.lastIndex { [.refused, .accepted].contains($0.expectation?.verdict) })
            let player = Player(try deployment.open(), seed: VectorMaker.goldenCast.seed)
            let exchange = try #require(try recipe.steps[...subject].flatMap { try player.exchange($0) }.last)
            #expect(exchange.sent.request.http.target == vector["request"]?["target"]?.string)
            #expect(
                exchange.sent.request.http.headers["X-Assertion"]
                    == vector["request"]?["headers"]?["X-Assertion"]?.string, "\(recipe.id)")
            #expect((exchange.outcome == .accepted) == (vector["verdict"] == "accept"), "\(recipe.id)")
            #expect((try? JSON(parsing: exchange.reply?.body ?? []))?["error"] == vector["reason"], "\(recipe.id)")
        }
    }

    @Test func theManualsCatalogueIsCurrent() throws {
        let isCurrent = try Files.read(projectRoot + "/docs/catalogue.md") == (Manual.cataloguePage + "\n").bytes
        #expect(isCurrent, "run `make generated`")
    }
}
