import AttestCoding
import AttestCrypto
import AttestMint
import AttestSystem

/// The fake devices of `mint`, each a file with its key and counter.
package struct DeviceStore: Sendable {
    package static let version = 1

    private let workspace: Workspace
    private let keepsAppID: Bool
    private let keepsEnvironment: Bool

    /// A device keeps the App ID and environment that it was made with, unless the caller names others for this once.
    package init(_ workspace: Workspace, keepsAppID: Bool, keepsEnvironment: Bool) {
        self.workspace = workspace
        self.keepsAppID = keepsAppID
        self.keepsEnvironment = keepsEnvironment
    }

    func has(_ name: String) -> Bool { Files.exists(path(of: name)) }

    /// Stores a new device, and returns its key ID. The device's name is that ID in hex.
    func addDevice(deviations: [Deviation]) throws -> Bytes {
        let key = deviations.keyShape.key(from: .random())
        let keyID = sha256(key.point)
        try locking { try save(record(of: key, deviations), counter: 0, as: keyID.hex) }
        return keyID
    }

    /// Lends a device, new or stored, and stores its counter before returning. Concurrent callers take turns.
    package func using<Result>(_ name: String, deviations: [Deviation], _ body: (inout FakeDevice) throws -> Result)
        throws -> Result
    {
        guard (1...64).contains(name.utf8.count), name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "-_") })
        else {
            throw InputError("a device's name has 1 to 64 letters, digits, - or _")
        }
        let authority = try workspace.requiredKeys().authority
        let path = path(of: name)
        return try locking {
            if has(name), deviations[.key] != nil {
                throw InputError("the device '\(name)' has its key already: use a new --device for a key of that shape")
            }
            let stored =
                has(name)
                ? try Files.document(path)
                : Document(record(of: deviations.keyShape.key(from: .random()), deviations), file: path)
            var device = try device(from: stored, under: authority)
            let result = try body(&device)
            let kept = try stored.members().filter { !["version", "counter"].contains($0.key) }
            try save(.object(kept.map { JSON.Member($0.key, $0.value.json) }), counter: device.counter, as: name)
            return result
        }
    }

    private var folder: String { workspace.folder + "/devices" }

    private func path(of name: String) -> String { "\(folder)/\(name).json" }

    /// A folder that is made here holds nothing of the user's, so git may ignore all of it.
    private func locking<Result>(_ body: () throws -> Result) throws -> Result {
        let isNew = !Files.exists(folder)
        return try Files.locking(folder) {
            if isNew { try GitIgnore(in: folder).add(["*"]) }
            return try body()
        }
    }

    private func record(of key: PrivateKey, _ deviations: [Deviation]) -> JSON {
        [
            "key": .string(key.scalar.base64), "appID": .string(workspace.config.appID),
            "environment": workspace.config.isProduction ? "production" : "development",
            "generation": deviations[.generation].map(JSON.string),
        ]
    }

    private func save(_ record: JSON, counter: UInt32, as name: String) throws {
        if !has(name) { try GitIgnore(in: folder).add(["/\(name).json"]) }
        let file = OutputFile(path(of: name), kind: "device", isSecret: true) {
            (try? JSON(parsing: $0, json5: true))?["key"] != nil
        }
        let head: JSON = ["version": JSON(Self.version), "counter": JSON(counter)]
        try file.write(head.adding(record).pretty)
    }

    private func device(from stored: Document, under authority: TestAuthority) throws -> FakeDevice {
        try stored.requireVersion(Self.version)
        guard let key = PrivateKey(.p256, scalar: try stored.required("key").base64()) else {
            throw stored.error("the key is damaged")
        }
        let config = workspace.config
        let environment: AttestEnvironment = try stored.required("environment").choice("environment")
        let generation: Generation? = try stored["generation"]?.choice("generation")
        var device = FakeDevice(
            key: key, appID: keepsAppID ? try stored.required("appID").string().trimmed : config.appID,
            authority: authority,
            isProduction: keepsEnvironment ? environment == .production : config.isProduction,
            traits: generation.map { [.setting(.generation, $0.rawValue)] } ?? [])
        device.counter = UInt32(try stored["counter"]?.int(in: 0...Int(UInt32.max)) ?? 0)
        return device
    }
}
