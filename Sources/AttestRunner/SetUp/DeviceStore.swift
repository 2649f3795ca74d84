import AttestCoding
import AttestCrypto
import AttestMint
import AttestSystem

/// The fake devices of `mint`, each a file with its key and counter.
package struct DeviceStore {
    package static let version = 1

    private let workspace: Workspace
    private let keepsAppID: Bool
    private let keepsEnvironment: Bool

    /// A device keeps the App ID and environment that it was made with, unless the caller names others for this once.
    package init(_ workspace: Workspace, keepsAppID: Bool, keepsEnvironment: Bool) {
        (self.workspace, self.keepsAppID, self.keepsEnvironment) = (workspace, keepsAppID, keepsEnvironment)
    }

    /// Lends a device, new or stored, and stores its counter before returning. Concurrent callers take turns.
    package func using<Result>(_ name: String, deviations: [Deviation], _ body: (inout FakeDevice) throws -> Result)
        throws -> Result
    {
        guard (1...64).contains(name.utf8.count), name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "-_") })
        else {
            throw InputError("a device's name has 1 to 64 letters, digits, - or _")
        }
        let (authority, config, path) = (
            try workspace.requiredKeys().authority, workspace.config, "\(workspace.folder)/devices/\(name).json"
        )
        return try Files.locking(Files.folder(of: path)) {
            let fresh: JSON = [
                "key": .string(deviations.keyShape.key(from: .random()).scalar.base64), "appID": .string(config.appID),
                "environment": config.isProduction ? "production" : "development",
                "generation": deviations[.generation].map(JSON.string),
            ]
            if Files.exists(path), deviations[.key] != nil {
                throw InputError("the device '\(name)' has its key already: use a new --device for a key of that shape")
            }
            let stored = Files.exists(path) ? try Files.document(path) : Document(fresh, file: path)
            try stored.requireVersion(Self.version)
            guard let key = PrivateKey(.p256, scalar: try stored.required("key").base64()) else {
                throw stored.error("the key is damaged")
            }
            var device = FakeDevice(
                key: key, appID: keepsAppID ? try stored.required("appID").string() : config.appID,
                authority: authority,
                isProduction: keepsEnvironment ? stored.json["environment"] == "production" : config.isProduction,
                traits: try stored["generation"].map { [.setting(.generation, try $0.string())] } ?? [])
            device.counter = UInt32(try stored["counter"]?.int(in: 0...Int(UInt32.max)) ?? 0)
            let result = try body(&device)
            let kept = try stored.members().filter { !["version", "counter"].contains($0.key) }.map {
                JSON.Member($0.key, $0.value.json)
            }
            try Files.write(
                (["version": JSON(Self.version), "counter": JSON(device.counter)] as JSON).adding(.object(kept)).pretty,
                to: path, secret: true)
            return result
        }
    }
}
