import AttestCoding
import COpenSSL

/// A certificate that OpenSSL has parsed.
package final class X509Certificate: @unchecked Sendable {
    package let pointer: OpaquePointer
    package let der: Bytes

    /// Fails unless the bytes are one certificate and nothing more.
    package init?(der: Bytes) {
        defer { ERR_clear_error() }
        let parsed: OpaquePointer? = der.withUnsafeBufferPointer { buffer in
            var cursor = buffer.baseAddress
            let certificate = d2i_X509(nil, &cursor, buffer.count)
            if cursor == buffer.baseAddress.map({ $0 + buffer.count }) { return certificate }
            X509_free(certificate)
            return nil
        }
        guard let parsed else { return nil }
        (pointer, self.der) = (parsed, der)
    }

    deinit { X509_free(pointer) }

    /// The certificates in a PEM or DER file, of which there must be one at least.
    package static func all(in file: Bytes, named name: String) throws -> [X509Certificate] {
        let blocks = PEM.decode(file.withoutByteOrderMark.text)
        let certificates = (blocks.isEmpty ? [(try? PastedText.decode(file)) ?? file] : blocks).compactMap(
            X509Certificate.init)
        guard !certificates.isEmpty else { throw InputError("\(name) holds no certificate in PEM or DER") }
        return certificates
    }
}
