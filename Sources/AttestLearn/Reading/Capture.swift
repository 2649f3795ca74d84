import AttestCoding
import AttestCrypto
import AttestScenario
import AttestSystem

/// An accepted request to the app's own host.
final class Exchange: Sendable {
    let entry: Entry
    let parts: [Part]
    let proofs: [Proof]
    /// The key of the install that sent it, as far as the capture shows.
    let key: PublicKey?

    init(_ entry: Entry, parts: [Part], proofs: [Proof], key: PublicKey?) {
        self.entry = entry
        self.parts = parts
        self.proofs = proofs
        self.key = key
    }

    func proof(_ kind: Field) -> Proof? { proofs.first { $0.kind == kind } }

    /// Whether a formula can be tested on it.
    var isTestable: Bool { entry.isWhole && proofs.allSatisfy { $0.key != nil } }
}

/// What an app said to its own server, out of all that a proxy recorded.
package struct Capture {
    package let host: String
    private(set) var exchanges: [Exchange] = []
    /// What was passed over, and why.
    package private(set) var remarks: [String] = []

    package init(path: String, host: String? = nil) throws {
        try self.init(har: Files.read(path, limit: HARFile.maximumSize), file: path, host: host)
    }

    package init(har: Bytes, file: String, host wanted: String? = nil) throws {
        let entries = try HARFile.entries(in: har, file: file)
        let name = wanted.map { ($0.split(separator: "://").last ?? "").cut(at: "/").head.lowercased() }
        let chosen = entries.filter {
            name == nil || [$0.server.host, $0.server.authority].map { $0.lowercased() }.contains(name)
        }
        let signed = chosen.compactMap { entry in
            let proofs = Part.all(of: entry.request).flatMap(\.all).compactMap(Proof.init)
            return proofs.isEmpty ? nil : (entry: entry, proofs: proofs)
        }
        let accepted = signed.filter(\.entry.isAccepted)
        guard let first = accepted.first(where: { $0.proofs.contains { $0.kind == .attestation } }) ?? accepted.first
        else {
            throw InputError("\(file) has " + Self.lack(among: entries, refused: signed.count, at: wanted))
        }
        let server = first.entry.server
        host = server.authority
        let own = chosen.filter { $0.server.host == server.host && $0.server.port == server.port }
        read(own.filter(\.isAccepted))

        let others = Set(accepted.map(\.entry.server.host)).subtracting([server.host]).sorted()
        remark(on: own.count { !$0.isAccepted }, "the server did not accept")
        remark(on: exchanges.count { !$0.entry.isWhole }, "the capture has no body for")
        remark(
            on: exchanges.count { $0.entry.isWhole && !$0.isTestable },
            "a key signed whose attestation is not in the capture")
        if !others.isEmpty {
            remarks.append("App Attest objects also went to \(others.listed()). Choose a host with --host.")
        }
    }

    private static func lack(among entries: [Entry], refused: Int, at host: String?) -> String {
        let hosts = Set(entries.map(\.server.host)).sorted()
        let place = host.map { " to \($0)" } ?? ""
        guard refused == 0 else {
            return "no App Attest object\(place) that the server accepted. It refused \(refused)."
        }
        return "no App Attest attestation or assertion in any request\(place). "
            + (hosts.isEmpty ? "It has no decrypted request." : "Its hosts are \(hosts.listed(atMost: 6)).")
            + " Have the proxy decrypt your own host, and record the first start of a fresh install."
    }

    private mutating func remark(on count: Int, _ clause: String) {
        if count > 0 { remarks.append("Passed over \(count) request\(count == 1 ? "" : "s") that \(clause).") }
    }

    /// An assertion is by the key that its request names, or else by the last that enrolled.
    private mutating func read(_ entries: [Entry]) {
        var keys: [Bytes: PublicKey] = [:]
        var newest: PublicKey?
        var keyPlaces = Set<String>()
        for entry in entries {
            let parts = Part.all(of: entry.request)
            let all = parts.flatMap(\.all)
            var proofs = all.compactMap(Proof.init)
            if let key = proofs.first(where: { $0.kind == .attestation })?.key {
                keys[key.identifier] = key
                newest = key
            }
            let identifiers = all.filter { (43...64).contains($0.bytes.count) && $0.bytes.decoded?.count == 32 }
            let named = identifiers.first { keys[$0.bytes.decoded ?? []] != nil }
            if let named { keyPlaces.insert(named.place) }
            let isStranger = identifiers.contains { keyPlaces.contains($0.place) || $0.name.mentions("keyid") }
            let key = named.map { keys[$0.bytes.decoded ?? []] } ?? (isStranger ? nil : newest)
            for index in proofs.indices where proofs[index].kind == .assertion { proofs[index].key = key }
            exchanges.append(Exchange(entry, parts: parts, proofs: proofs, key: key))
        }
    }

    private var attestation: Proof? { exchanges.lazy.compactMap { $0.proof(.attestation) }.first }

    /// As the attestation's certificate names it. Older ones do not.
    package var appID: String? { attestation?.leaf?.appID?.text }

    package var environment: String? {
        attestation.map { $0.authenticatorData.aaguid.last == 0 ? "production" : "development" }
    }
}
