import AttestCoding
import AttestCrypto
import AttestMint

/// Something of Apple's in one form, and what takes its place. The two have the same length.
struct Swap: Sendable {
    /// What a report calls it.
    let subject: String
    let notations: [Notation]
    /// What is looked for: the part of the form that differs.
    let old: Bytes
    private let start: Int
    /// The whole of the new form.
    private let new: Bytes
    /// For a certificate: whether this is all of Apple's, so that its signature is replaced too.
    private let isWhole: @Sendable (Bytes) -> Bool

    /// Nil if the two are the same.
    private init?(
        _ subject: String, in notations: [Notation], _ old: Bytes, _ new: Bytes,
        isWhole: @escaping @Sendable (Bytes) -> Bool = { _ in false }
    ) {
        let differing = old.indices.filter { old[$0] != new[$0] }
        guard let first = differing.first, let last = differing.last else { return nil }
        self.subject = subject
        self.notations = notations
        // A host is short, and so is taken whole.
        start = notations == [.raw] ? 0 : first
        self.old = notations == [.raw] ? old : Array(old[first...last])
        self.new = new
        self.isWhole = isWhole
    }

    /// What to write over which of these values, if the swap is found among them at `from` or later.
    func match(in values: Bytes, from: Int) -> (range: Range<Int>, new: Bytes)? {
        guard let found = values.find(old, from: from) else { return nil }
        let whole = found - start..<found - start + new.count
        guard whole.lowerBound >= 0, whole.upperBound <= values.count, isWhole(Array(values[whole])) else {
            return (found..<found + old.count, Array(new[start..<start + old.count]))
        }
        return (whole, new)
    }

    /// A root is known by its key: in a certificate, alone, by its halves, or by a fingerprint. The longest comes first.
    static func all(of root: AppleRoot, by twin: Credential) -> [Swap] {
        func withApplesKey(_ bytes: Bytes) -> Bytes {
            guard let start = bytes.find(twin.key.point) else { return bytes }
            return bytes[..<start] + root.point + bytes[(start + root.point.count)...]
        }
        func swaps(_ old: Bytes, _ new: Bytes, unwrap: (@Sendable (Bytes) -> Bytes?)? = nil) -> [Swap?] {
            @Sendable func isApples(_ bytes: Bytes?) -> Bool {
                bytes.flatMap { unwrap?($0) }.map(sha256) == root.fingerprint
            }
            let texts = [old, new].map { $0.base64.bytes.filter { $0 != UInt8(ascii: "=") } }
            return [
                Swap(root.title, in: [.raw, .hex, .numbers], old, new) { isApples($0) },
                Swap(root.title, in: [.base64], texts[0], texts[1]) { isApples(ByteEncoding.base64.decode($0)) },
            ]
        }
        func armoured(_ der: Bytes, _ label: String) -> [Swap?] {
            let (old, new) = (PEM.encode(withApplesKey(der), label: label).bytes, PEM.encode(der, label: label).bytes)
            // Whether a line end follows changes the last characters of base64, so the ends are left out.
            let kept = (old.count - 1) / 3 * 3
            let end = old[kept...].text
            return swaps(Array(old[..<kept]), Array(new[..<kept])) { PEM.decode($0.text + end).first }
        }
        let (key, point) = (twin.key.subjectPublicKeyInfo, twin.key.point)
        return [
            swaps(withApplesKey(twin.certificate), twin.certificate) { $0 }, armoured(twin.certificate, "CERTIFICATE"),
            swaps(withApplesKey(key), key), armoured(key, "PUBLIC KEY"), swaps(root.point, point),
            swaps(Array(root.point[1...48]), Array(point[1...48])),
            swaps(Array(root.point[49...]), Array(point[49...])),
            swaps(root.fingerprint, sha256(twin.certificate)), swaps(sha256(withApplesKey(key)), sha256(key)),
        ].joined().compactMap { $0 }
    }

    /// A host becomes `localhost` and a port with leading zeros. That takes up a port which follows it too.
    static func all(ofHost host: String, port: Int) -> [Swap] {
        [host + ":443", host + ":2197", host].flatMap { old in
            let new = "localhost:" + String(repeating: "0", count: old.count - 10 - String(port).count) + String(port)
            let wide = [old, new].map { text -> Bytes in text.bytes.flatMap { [$0, 0] } }
            return [Swap(host, in: [.raw], old.bytes, new.bytes), Swap(host, in: [.raw], wide[0], wide[1])].compactMap {
                $0
            }
        }
    }
}
