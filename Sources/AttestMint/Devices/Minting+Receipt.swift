import AttestCoding
import AttestCrypto

extension Minting {
    /// CMS SignedData as Apple writes it: BER with indefinite lengths, and no signed attributes.
    func receipt(leaf: Bytes, at now: Int) -> Bytes {
        let chain = receiptChain
        var payload = receiptPayload(leaf: has(.receiptOtherLeaf) ? strangerLeaf(at: now) : leaf, at: now)
        let signature = chain[0].key.sign(hash: sha256(payload), where: \.isOrdinary).with(highS: false)
        // The last digit of the expiry's milliseconds: still well-formed, no longer signed.
        if has(.receiptTampered) { payload = Edit.flip(-2).apply(to: payload) }

        let digest = DER.sequence(DER.oid("2.16.840.1.101.3.4.2.1"), DER.null)
        let pieces = stride(from: 0, to: payload.count, by: 1000).flatMap {
            DER.octets(Array(payload[$0..<min($0 + 1000, payload.count)]))
        }
        let signer = DER.sequence(
            DER.integer(1), DER.sequence(chain[1].name, chain[0].serial), digest,
            DER.sequence(DER.oid("1.2.840.10045.4.3.2")), DER.octets(signature.der))
        let content = DER.indefinite(
            0x30, DER.oid("1.2.840.113549.1.7.1"), DER.indefinite(0xa0, DER.indefinite(0x24, pieces)))
        let signedData = DER.indefinite(
            0x30, DER.integer(1), DER.set(digest), content, DER.indefinite(0xa0, chain.flatMap(\.certificate)),
            DER.set(signer))
        return DER.indefinite(0x30, DER.oid("1.2.840.113549.1.7.2"), DER.indefinite(0xa0, signedData))
    }

    private var receiptChain: [Credential] {
        let authority = device.authority
        var chain = has(.receiptOtherRoot) ? authority.impostor.receiptChain : authority.receiptChain
        if has(.receiptAttestationRoot) { chain = [chain[0], authority.intermediate, authority.root] }
        if has(.receiptAttestationRoot) || has(.receiptOtherSigner) {
            chain[0] = TestAuthority.receiptSigner(strangerKey(), under: chain[1], hasMarker: !has(.receiptOtherSigner))
        }
        return chain
    }

    private func receiptPayload(leaf: Bytes, at now: Int) -> Bytes {
        func time(_ seconds: Int) -> Bytes { (CivilTime(seconds).iso8601.dropLast() + ".197Z").bytes }
        let created =
            !has(.receiptStale)
            ? now : device.authority.hasFixedDates ? device.authority.past(at: now).lowerBound : now - 600
        let fields: [(Int, Bytes)] = [
            (2, (has(.receiptOtherApp) ? device.appID + ".other" : appID).bytes), (3, leaf), (4, minted.clientDataHash),
            (5, Digest.sha512.hash(minted.nonce).base64.bytes), (6, "ATTEST".bytes),
            (7, (device.isProduction != has(.otherEnvironment) ? "production" : "sandbox").bytes),
            (12, time(created)), (21, time(created + 90 * 86400)),
        ]
        return DER.set(fields.flatMap { DER.sequence(DER.integer($0), DER.integer(1), DER.octets($1)) })
    }
}
