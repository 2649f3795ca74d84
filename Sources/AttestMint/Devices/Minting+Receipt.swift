import AttestCoding
import AttestCrypto

extension Minting {
    func receipt(leaf: Bytes, at now: Int) -> Bytes {
        let payload = receiptPayload(leaf: has(.receiptOtherLeaf) ? strangerLeaf(at: now) : leaf, at: now)
        // The last digit of the expiry's milliseconds: still well-formed, no longer signed.
        let sent = has(.receiptTampered) ? Edit.flip(-2).apply(to: payload) : payload
        return ReceiptFormat.signed(payload, carrying: sent, by: receiptChain)
    }

    private var receiptChain: [Credential] {
        let authority = device.authority
        var chain = has(.receiptOtherRoot) ? authority.impostor.receiptChain : authority.receiptChain
        if has(.receiptAttestationRoot) { chain = [chain[0], authority.intermediate, authority.root] }
        if has(.receiptAttestationRoot) || has(.receiptOtherSigner) {
            chain[0] = TestAuthority.receiptSigner(
                device.strangerKey(), under: chain[1], hasMarker: !has(.receiptOtherSigner))
        }
        return chain
    }

    private func receiptPayload(leaf: Bytes, at now: Int) -> Bytes {
        let authority = device.authority
        var created = now
        if has(.receiptStale) { created = authority.hasFixedDates ? authority.past(at: now).lowerBound : now - 600 }
        if has(.receiptFuture) { created = authority.hasFixedDates ? authority.future(at: now).lowerBound : now + 600 }
        let fields: [(Int, Bytes)] = [
            (2, (has(.receiptOtherApp) ? device.appID + ".other" : appID).bytes), (3, leaf), (4, minted.clientDataHash),
            (5, Digest.sha512.hash(minted.nonce).base64.bytes), (6, "ATTEST".bytes),
            (7, (device.isProduction != has(.otherEnvironment) ? "production" : "sandbox").bytes),
            (12, ReceiptFormat.time(created)), (21, ReceiptFormat.time(created + ReceiptFormat.lifetime)),
        ]
        return ReceiptFormat.payload(fields)
    }
}
