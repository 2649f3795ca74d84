import AttestCoding
import AttestPlatform
import AttestSystem

/// The secrets that a run has met, which no report may show. Private keys are never sent, so they need no hiding.
package final class SecretKeeper: Sendable {
    /// What the user gave in variables, options and the profile.
    let given: Secrets
    private let met: Locked<Secrets>

    init(_ config: Config, keys: Keys) {
        let options = [config.leakedBearer, config.leakedKey, config.messageKey ?? keys.messageKey]
        let variables = config.profile.variables.map { ProcessInfo.processInfo.environment[$0] }
        given = Secrets(
            (options + variables).compactMap { $0 == "none" ? nil : $0?.bytes } + config.profile.literalSecrets)
        met = Locked(given)
    }

    var all: Secrets { met.current }

    package var censor: Censor { Censor(all) }

    package func hiding(in text: String) -> String { censor.hiding(in: text) }

    func keep(_ values: [Bytes]) {
        guard !values.isEmpty else { return }
        met.with {
            $0.add(values)
            $0.keep(oldest: 64, newest: 256)
        }
    }
}
