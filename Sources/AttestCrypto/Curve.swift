import AttestCoding
import COpenSSL

/// A NIST curve, and the arithmetic that ECDSA needs on it. Not constant-time: it is for test keys.
package final class Curve: @unchecked Sendable {
    package static let p256 = Curve(NID_X9_62_prime256v1, name: "P-256", oid: "1.2.840.10045.3.1.7", size: 32)
    package static let p384 = Curve(NID_secp384r1, name: "P-384", oid: "1.3.132.0.34", size: 48)

    package let name: String
    /// The bytes in a scalar or a coordinate.
    package let size: Int
    /// The AlgorithmIdentifier of a key on this curve.
    let algorithm: Bytes
    let group: OpaquePointer?
    private let order: Bytes
    /// OpenSSL multiplies a lone scalar on P-384 in constant time, and uses its table only for a sum. So this is added,
    /// which is five times as fast. P-256 needs none.
    private let infinity: OpaquePointer?

    private init(_ identifier: Int32, name: String, oid: String, size: Int) {
        (self.name, self.size) = (name, size)
        algorithm = DER.sequence(DER.oid("1.2.840.10045.2.1"), DER.oid(oid))
        group = EC_GROUP_new_by_curve_name(identifier)
        shim_precompute(group)
        infinity = identifier == NID_secp384r1 ? EC_POINT_new(group) : nil
        order = Numbers.bytes(EC_GROUP_get0_order(group), count: size)
    }

    func isScalar(_ bytes: Bytes) -> Bool {
        bytes.count == size && bytes.lexicographicallyPrecedes(order) && bytes.contains { $0 != 0 }
    }

    /// The uncompressed point scalar × G.
    func multiplyBase(by scalar: Bytes) -> Bytes {
        let numbers = Numbers()
        let point = EC_POINT_new(group)
        defer { EC_POINT_free(point) }
        var output = Bytes(repeating: 0, count: 1 + 2 * size)
        EC_POINT_mul(group, point, numbers.make(scalar), infinity, numbers.make([]), numbers.context)
        let written = EC_POINT_point2oct(
            group, point, POINT_CONVERSION_UNCOMPRESSED, &output, 1 + 2 * size, numbers.context)
        precondition(written == output.count, "OpenSSL cannot multiply a point")
        withExtendedLifetime(numbers) {}
        return output
    }

    /// The value modulo the order.
    func reduce(_ value: Bytes) -> Bytes {
        if isScalar(value) { return value }
        return compute { numbers, result, order in BN_nnmod(result, numbers.make(value), order, numbers.context) }
    }

    func negate(_ value: Bytes) -> Bytes {
        compute { numbers, result, order in BN_sub(result, order, numbers.make(value)) }
    }

    /// ECDSA's s: (digest + r × key) / nonce.
    func proof(digest: Bytes, r: Bytes, key: Bytes, nonce: Bytes) -> Bytes {
        compute { numbers, result, order in
            let inverse = BN_mod_inverse(numbers.make([]), numbers.make(nonce), order, numbers.context)
            BN_mod_mul(result, numbers.make(r), numbers.make(key), order, numbers.context)
            BN_add(result, result, numbers.make(digest))
            return BN_mod_mul(result, result, inverse, order, numbers.context)
        }
    }

    private func compute(_ body: (Numbers, OpaquePointer?, OpaquePointer?) -> Int32) -> Bytes {
        withExtendedLifetime(Numbers()) { numbers in
            let result = numbers.make([])
            let status = body(numbers, result, EC_GROUP_get0_order(group))
            precondition(status == 1, "OpenSSL's arithmetic failed")
            return Numbers.bytes(result, count: size)
        }
    }
}

/// Big numbers that live as long as this object.
final class Numbers {
    let context = BN_CTX_new()

    init() { BN_CTX_start(context) }

    deinit {
        BN_CTX_end(context)
        BN_CTX_free(context)
    }

    func make(_ bytes: Bytes) -> OpaquePointer? { BN_bin2bn(bytes, Int32(bytes.count), BN_CTX_get(context)) }

    static func bytes(_ number: OpaquePointer?, count: Int) -> Bytes {
        var output = Bytes(repeating: 0, count: count)
        BN_bn2binpad(number, &output, Int32(count))
        return output
    }
}
