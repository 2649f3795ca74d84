import AttestSystem

/// The notes of a run: each once, with its secrets hidden, and no more than a reader can take in.
package final class Notebook: Sendable {
    private static let limit = 100

    private let secrets: SecretKeeper
    private let written = Locked<[String]>([])

    package init(hiding secrets: SecretKeeper) { self.secrets = secrets }

    package var notes: [String] { written.current }

    package func add(_ text: String) {
        let note = secrets.hiding(in: text)
        written.with { if $0.count < Self.limit, !$0.contains(note) { $0.append(note) } }
    }
}
