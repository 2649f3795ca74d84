// swift-tools-version: 6.0
import PackageDescription

func module(_ name: String, _ dependencies: String...) -> Target {
    .target(name: name, dependencies: dependencies.map { .target(name: $0) })
}

func library(_ name: String, _ pkgConfig: String, apt: String, brew: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([apt]), .brew([brew])])
}

// On Linux the Swift runtime is linked into the released binary, so it needs neither the toolchain nor this folder.
// `--static-swift-stdlib` does that too, but the tests cannot use it, and so every module would be compiled twice.
let staticRuntime = ["-static-stdlib"]
let linuxRelease = BuildSettingCondition.when(platforms: [.linux], configuration: .release)
let package = Package(
    name: "attestcheck",
    platforms: [.macOS(.v13)],
    products: [
        .executable(name: "attestcheck", targets: ["AttestCLI"]),
        .library(
            name: "AttestKit", targets: ["AttestMint", "AttestVerify", "AttestChecks", "AttestRunner", "AttestCauses"]),
        .library(name: "AttestTesting", targets: ["AttestTesting"]),
    ],
    targets: [
        .executableTarget(
            name: "AttestCLI",
            dependencies: [
                "AttestFuzz", "AttestReport", "AttestSelfTest", "AttestOpenAPI", "AttestCopying", "AttestLearn",
            ],
            swiftSettings: [.unsafeFlags(staticRuntime, linuxRelease)],
            linkerSettings: [.unsafeFlags(staticRuntime, linuxRelease)]),
        .executableTarget(
            name: "MintBenchmark", dependencies: ["AttestMint", "AttestSystem"], path: "Tests/Benchmarks/Mint"),
        .executableTarget(
            name: "ParserFuzzer", dependencies: ["AttestChecks", "AttestFuzz"], path: "Tests/ParserFuzzer"),
        // The tests run on an optimised product. Optimising their own code would only take time.
        .testTarget(
            name: "AttestTests",
            dependencies: [
                "AttestTesting", "AttestSelfTest", "AttestFuzz", "AttestReport", "AttestOpenAPI", "AttestCopying",
                "AttestLearn",
            ],
            swiftSettings: [.unsafeFlags(["-Onone"])]),
        module("AttestTesting", "AttestChecks"),
        module("AttestFuzz", "AttestRunner"),
        module("AttestCopying", "AttestRunner", "CZip"),
        module("AttestReport", "AttestCauses"),
        module("AttestSelfTest", "AttestChecks", "AttestReference"),
        module("AttestChecks", "AttestCauses"),
        module("AttestCauses", "AttestRunner"),
        module("AttestRunner", "AttestProfile", "AttestApple", "AttestFaults"),
        .target(
            name: "AttestApple", dependencies: ["AttestScenario", "AttestVerify", "AttestNet"],
            resources: ["preload.cjs", "sitecustomize.py"].map { .embedInCode("Intercepting/Preloads/" + $0) }),
        module("AttestOpenAPI", "AttestProfile", "CYAML"),
        module("AttestLearn", "AttestProfile", "AttestVerify"),
        module("AttestProfile", "AttestScenario", "AttestNet"),
        module("AttestScenario", "AttestMint", "AttestRules"),
        module("AttestReference", "AttestVerify", "AttestNet", "AttestFaults", "CSQLite"),
        module("AttestFaults", "AttestRules", "AttestCoding"),
        module("AttestMint", "AttestCrypto", "AttestSystem"),
        module("AttestVerify", "AttestCrypto", "AttestSystem"),
        module("AttestNet", "AttestCrypto", "AttestSystem", "CNGHTTP2"),
        module("AttestCrypto", "AttestCoding", "COpenSSL"),
        module("AttestSystem", "AttestCoding"),
        module("AttestCoding", "AttestPlatform", "CCBOR", "COpenSSL", "CTime"),
        module("AttestPlatform"),
        module("AttestRules"),
        .systemLibrary(name: "CTime"),
        library("COpenSSL", "openssl", apt: "libssl-dev", brew: "openssl@3"),
        library("CCBOR", "libcbor", apt: "libcbor-dev", brew: "libcbor"),
        library("CNGHTTP2", "libnghttp2", apt: "libnghttp2-dev", brew: "libnghttp2"),
        library("CYAML", "yaml-0.1", apt: "libyaml-dev", brew: "libyaml"),
        library("CZip", "minizip", apt: "libminizip-dev", brew: "minizip"),
        library("CSQLite", "sqlite3", apt: "libsqlite3-dev", brew: "sqlite"),
    ],
    swiftLanguageModes: [.v6]
)

// SwiftPM rebuilds a module only when a dependency that it names has changed. One that is further down can change the
// layout of a type, and the stale code then misreads it. So each module names all of them.
@MainActor func everything(under target: Target) -> Set<String> {
    let direct = package.targets.filter { other in
        target.dependencies.contains { dependency in
            switch dependency {
            case .targetItem(let name, _), .byNameItem(let name, _): name == other.name
            default: false
            }
        }
    }
    return Set(direct.map(\.name) + direct.flatMap(everything))
}
for (target, names) in package.targets.map({ ($0, everything(under: $0)) }) {
    target.dependencies = names.sorted().map { .target(name: $0) }
}
