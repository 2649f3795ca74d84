import AttestFaults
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
    package var process: ChildProcess? { nil }

    package func holder(of port: Int) -> PortHolder { .command }

    package func end(gracefully: Bool) { stop() }
}
