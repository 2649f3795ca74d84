import AttestCoding
import AttestCrypto

/// A finished object, with the values on the way to it.
package struct Minted: Sendable {
    package var object = Bytes()
    package var clientDataHash = Bytes()
    package var authData = Bytes()
    package var nonce = Bytes()
    package var receipt = Bytes()
    /// The parts that an edit really changed.
    package var changedParts = Set<Part>()
}

/// The making of one object, from the inside out, so that each layer is signed over the deviations within it.
package final class Minting {
    let device: FakeDevice
    let deviations: [Deviation]
    let generation: Generation
    var minted = Minted()

    package init(_ device: FakeDevice, _ deviations: [Deviation]) {
        (self.device, self.deviations) = (device, device.traits + deviations)
        generation = self.deviations[.generation].flatMap(Generation.init) ?? .ordinary
    }

    func has(_ choice: Switch) -> Bool { deviations.has(choice) }

    func edited(_ part: Part, _ bytes: Bytes) -> Bytes {
        let result = deviations.edits(of: part).reduce(bytes) { $1.apply(to: $0) }
        if result != bytes { minted.changedParts.insert(part) }
        return result
    }

    /// A key that is not the device's.
    func strangerKey(_ curve: Curve = .p256) -> PrivateKey {
        PrivateKey(curve, seed: Seed(device.key.scalar.hex)["stranger"])
    }

    /// The App ID as the deviations would have it.
    var appID: String { Self.appID(device.appID, under: deviations) }

    package static func appID(_ real: String, under deviations: [Deviation]) -> String {
        let (team, bundle) = real.cut(at: ".")
        if deviations.has(.bundleOnly) { return bundle ?? "" }
        return (deviations.has(.otherTeam) ? Edit.other.apply(to: team.bytes).text : team) + "." + (bundle ?? "")
            + (deviations.has(.otherBundle) ? ".other" : "")
    }

    /// Builds the authenticator data and the nonce.
    func authenticate(counter: UInt32, credential: Bytes, clientDataHash: Bytes) {
        let head =
            edited(.rpIDHash, sha256(appID.bytes)) + edited(.flags, [generation.flags])
            + edited(.counter, Bytes(bigEndian: counter, count: 4))
        let tail = generation.extensionsMap(
            category: deviations[.category].flatMap { UInt32($0) } ?? 4,
            bundleVersion: deviations[.bundleVersion] ?? "1")
        minted.authData = edited(.authData, head + credential + edited(.extensions, tail))
        minted.clientDataHash = edited(.clientDataHash, clientDataHash)
        minted.nonce = edited(.nonce, sha256(minted.authData + minted.clientDataHash))
    }

    func map(_ members: [(key: String, value: CBOR)]) -> CBOR {
        var entries: [CBOR.Entry] = []
        for (key, value) in members where deviations[.without] != key {
            let entry = CBOR.Entry(.text(key), deviations[.retyped] == key ? 7 : value)
            entries += deviations[.repeated] == key ? [entry, entry] : [entry]
        }
        return .map(has(.reversedKeys) ? entries.reversed() : entries)
    }

    func finish(_ members: [(key: String, value: CBOR)]) -> Minted {
        let object = map(members + (has(.unknownKey) ? [("unknown", 1)] : []))
        minted.object = edited(
            .object, object.serialized(has(.longLengths) ? .long : has(.indefiniteLengths) ? .indefinite : .shortest))
        return minted
    }

    package func assertion(clientDataHash: Bytes, counter: UInt32) -> Minted {
        authenticate(counter: counter, credential: [], clientDataHash: clientDataHash)
        // The nonce is the message, so it is hashed once more.
        let hash = has(.nonceAsDigest) ? minted.nonce : sha256(minted.nonce)
        let (shortR, shortS) = (has(.shortR), has(.shortS))
        func isShort(_ number: Bytes) -> Bool { number[0] == 0 && (1..<128).contains(number[1]) }
        let signature = (has(.otherKey) ? strangerKey() : device.key).sign(hash: hash) {
            shortR ? isShort($0.r) : shortS ? isShort($0.with(highS: false).s) : $0.isOrdinary
        }.with(highS: has(.highS))
        var encoded = has(.rawSignature) ? signature.raw : signature.der
        if has(.berSignature) { encoded.insert(0x81, at: 1) }
        if has(.zeroSignature) { encoded = DER.sequence(DER.integer(0), DER.integer(0)) }
        let authData = has(.unsignedCounter) ? Edit.flip(34).apply(to: minted.authData) : minted.authData
        return finish([("signature", .bytes(edited(.signature, encoded))), ("authenticatorData", .bytes(authData))])
    }
}
