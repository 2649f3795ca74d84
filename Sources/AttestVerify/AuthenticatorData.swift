import AttestCoding

/// The authenticator data of an attestation or an assertion. The flags do not say what follows, so they are not used.
package struct AuthenticatorData: Sendable {
    package let bytes: Bytes
    package let rpIDHash: Bytes
    package let flags: UInt8
    package let counter: UInt32
    package private(set) var aaguid = Bytes()
    package private(set) var credentialID = Bytes()
    package private(set) var coseKey: CBOR?
    /// Everything after the fixed part, and that as a map if it is exactly one.
    package let tail: Bytes
    package private(set) var extensions: CBOR?
    private(set) var hasRepeatedKey = false

    package init(_ bytes: Bytes, isAttestation: Bool) throws {
        var rest = bytes[...]
        func take(_ count: Int, _ name: String) throws -> Bytes {
            guard rest.count >= count else {
                throw Refusal(
                    .malformedAuthData, "the authenticator data ends, after \(bytes.count) bytes, inside the \(name)")
            }
            defer { rest = rest.dropFirst(count) }
            return Array(rest.prefix(count))
        }
        self.bytes = bytes
        rpIDHash = try take(32, "RP ID hash")
        flags = try take(1, "flags")[0]
        counter = UInt32(try take(4, "counter").bigEndian)
        if isAttestation {
            aaguid = try take(16, "aaguid")
            credentialID = try take(Int(try take(2, "credential ID's length").bigEndian), "credential ID")
            var reader = CBORReader(rest)
            do { coseKey = try reader.read() } catch { throw Refusal(.malformedAuthData, "in the COSE key, \(error)") }
            (rest, hasRepeatedKey) = (reader.rest, reader.sawRepeatedKey)
        }
        tail = Array(rest)
        var reader = CBORReader(rest)
        if let map = try? reader.read(), map.entries != nil, reader.rest.isEmpty { extensions = map }
        hasRepeatedKey = hasRepeatedKey || reader.sawRepeatedKey
    }

    var categoryItem: CBOR? { extensions?["apple_validation_category_01"] }
    var bundleVersionItem: CBOR? { extensions?["apple_bundle_version_01"] }

    /// Sent as four little-endian bytes.
    package var category: UInt32? {
        categoryItem?.byteString.flatMap { $0.count == 4 ? UInt32($0.reversed().bigEndian) : nil }
    }

    package var bundleVersion: String? { bundleVersionItem?.string }
}
