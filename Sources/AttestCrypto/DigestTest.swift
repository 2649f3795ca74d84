import AttestCoding
import COpenSSL

/// Tells which digest one P-256 signature is for, several times as fast as verifying each. It is for one thread.
///
/// A signature (r, s) under Q fits the digest e exactly when e·G = ±s·R − r·Q, where R has x = r. The right side is
/// the same for every digest, and OpenSSL has tables for multiples of G.
package final class DigestTest {
    private let group = Curve.p256.group
    private let numbers = Numbers()
    private let scalar: OpaquePointer?
    private let product = EC_POINT_new(Curve.p256.group)
    private var targets: [OpaquePointer?] = []

    /// No digest fits a signature that is malformed.
    package init(signature: Bytes, under key: PublicKey) {
        scalar = numbers.make([])
        let halves = (try? ASN1Node(parsing: signature))?.children.map { Bytes($0.content) } ?? []
        guard halves.count == 2 else { return }
        let (r, s) = (numbers.make(halves[0]), numbers.make(halves[1]))
        let keyTerm = EC_POINT_new(group)
        defer {
            EC_POINT_free(keyTerm)
            ERR_clear_error()
        }
        EC_POINT_oct2point(group, product, key.point, key.point.count, numbers.context)
        EC_POINT_mul(group, keyTerm, nil, product, r, numbers.context)
        EC_POINT_invert(group, keyTerm, numbers.context)
        for parity: Int32 in [0, 1]
        where EC_POINT_set_compressed_coordinates(group, product, r, parity, numbers.context) == 1 {
            let target = EC_POINT_new(group)
            EC_POINT_mul(group, target, nil, product, s, numbers.context)
            EC_POINT_add(group, target, target, keyTerm, numbers.context)
            targets.append(target)
        }
    }

    deinit { (targets + [product]).forEach(EC_POINT_free) }

    package func fits(_ digest: Bytes) -> Bool {
        BN_bin2bn(digest, Int32(digest.count), scalar)
        EC_POINT_mul(group, product, scalar, nil, nil, numbers.context)
        return targets.contains { EC_POINT_cmp(group, product, $0, numbers.context) == 0 }
    }
}
