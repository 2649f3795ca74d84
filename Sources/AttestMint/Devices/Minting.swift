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
    private let swap: ItemSwap?
    var minted = Minted()
    /// What a second entry of each map key holds, where that is to look sound.
    var decoys: [String: CBOR] = [:]

    package init(_ device: FakeDevice, _ deviations: [Deviation]) {
        (self.device, self.deviations) = (device, device.traits + deviations)
        generation = self.deviations.generation
        swap = deviations[.item].flatMap(ItemSwap.init)
    }

    func has(_ choice: Switch) -> Bool { deviations.has(choice) }

    var hasDecoy: Bool { deviations[.decoyBefore] != nil || deviations[.decoyAfter] != nil }

    func edited(_ part: Part, _ bytes: Bytes) -> Bytes {
        let swapped = swap.flatMap { $0.part == part ? $0.apply(to: bytes) : nil } ?? bytes
        let result = deviations.edits(of: part).reduce(swapped) { $1.apply(to: $0) }
        if result != bytes { minted.changedParts.insert(part) }
        return result
    }

    /// The App ID as the deviations would have it.
    var appID: String { Self.appID(device.appID, under: deviations) }

    package static func appID(_ real: String, under deviations: [Deviation]) -> String {
        let (team, bundle) = real.cut(at: ".")
        let name = (bundle ?? "") + (deviations.has(.otherBundle) ? ".other" : "")
        if deviations.has(.bundleOnly) { return name }
        return (deviations.has(.otherTeam) ? Edit.other.apply(to: team.bytes).text : team) + "." + name
    }

    /// Builds the authenticator data and the nonce.
    func authenticate(counter: UInt32, credential: Bytes, clientDataHash: Bytes) {
        let head =
            edited(.rpIDHash, sha256(appID.bytes)) + edited(.flags, [generation.flags])
            + edited(.counter, Bytes(bigEndian: counter, count: 4))
        let tail = generation.extensionsMap(
            category: deviations[.category].flatMap { UInt32($0) } ?? 4,
            bundleVersion: deviations[.bundleVersion] ?? "1", hasUnknownKey: has(.unknownExtension))
        minted.authData = edited(.authData, head + credential + edited(.extensions, tail))
        minted.clientDataHash = edited(.clientDataHash, clientDataHash)
        minted.nonce = edited(.nonce, sha256(minted.authData + minted.clientDataHash))
        guard hasDecoy else { return }
        let sound = CBOR.bytes(sha256(device.appID.bytes) + minted.authData.dropFirst(32))
        decoys = ["authData": sound, "authenticatorData": sound]
    }

    func map(_ members: [(key: String, value: CBOR)]) -> CBOR {
        var entries: [CBOR.Entry] = []
        for (key, value) in members where deviations[.without] != key {
            var values = [deviations[.retyped] == key ? 7 : deviations[.oversized] == key ? oversized(value) : value]
            if deviations[.repeated] == key { values += values }
            if deviations[.decoyBefore] == key { values.insert(decoys[key] ?? value, at: 0) }
            if deviations[.decoyAfter] == key { values.append(decoys[key] ?? value) }
            entries += values.map { CBOR.Entry(.text(key), $0) }
        }
        return .map(has(.reversedKeys) ? entries.reversed() : entries)
    }

    /// The same item under a head that declares a length of 2^32 - 1.
    private func oversized(_ item: CBOR) -> CBOR {
        .encoded(Edit.overwrite(1, [0xff, 0xff, 0xff, 0xff]).apply(to: item.serialized(.long)))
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
        let signature = (has(.otherKey) ? device.strangerKey() : device.key).sign(hash: hash) {
            shortR ? isShort($0.r) : shortS ? isShort($0.with(highS: false).s) : $0.isOrdinary
        }.with(highS: has(.highS))
        var encoded = has(.rawSignature) ? signature.raw : signature.der
        if has(.berSignature) { encoded.insert(0x81, at: 1) }
        if has(.zeroSignature) { encoded = DER.sequence(DER.integer(0), DER.integer(0)) }
        let authData = has(.unsignedCounter) ? Edit.flip(34).apply(to: minted.authData) : minted.authData
        return finish([("signature", .bytes(edited(.signature, encoded))), ("authenticatorData", .bytes(authData))])
    }
}
