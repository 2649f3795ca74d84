import AttestNet
import AttestReference
import AttestRunner
import AttestSystem

/// Starts the reference server inside this process, on loopback.
package struct ReferenceLauncher: Launcher {
    package var faults: Set<Fault>
    package var isLenient = false
    package var identity: TLSIdentity?
    /// Settings that replace the runner's.
    package var overrides: [String: String] = [:]

    package init(faults: Set<Fault> = []) { self.faults = faults }

    package var allowsCopies: Bool { true }

    package func launch(settings environment: [String: String], folder: TemporaryFolder) throws -> any RunningServer {
        var settings = try ReferenceSettings(environment: environment.merging(overrides) { $1 }, faults: faults)
        (settings.isLenient, settings.identity) = (isLenient, identity)
        return try ReferenceServer(settings)
    }
}

extension ReferenceServer: RunningServer {
    package var ending: String? { nil }
    package var output: String { "" }

    package func holder(of port: Int) -> PortHolder { .command }

    package func end(gracefully: Bool) { stop() }
}

extension Config {
    /// Declares what is true of the reference server, so that no check skips for want of it.
    package static var reference: Config {
        var config = Config()
        (config.leakedBearer, config.leakedKey) = (Fault.leakedSecret, Fault.leakedSecret)
        return config
    }

    /// The same, with the optional rules A14 and A15 switched on.
    package static var referenceWithOptionalRules: Config {
        var config = reference
        (config.allowedCategories, config.allowedBundleVersions, config.verifiesReceipts) = (
            [4, 2], ["1", "42"], true
        )
        return config
    }
}
