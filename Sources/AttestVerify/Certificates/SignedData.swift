import AttestCoding
import AttestCrypto
import COpenSSL

/// A CMS message, as OpenSSL reads and verifies it.
final class SignedData {
    private let message: OpaquePointer
    /// The OIDs of the signer's extensions, once `signerProblem` has found the signer.
    private(set) var signerExtensions: [String]?

    init?(_ bytes: Bytes) {
        defer { ERR_clear_error() }
        let parsed: OpaquePointer? = bytes.withUnsafeBufferPointer { buffer in
            var cursor = buffer.baseAddress
            return d2i_CMS_ContentInfo(nil, &cursor, buffer.count)
        }
        guard let parsed else { return nil }
        message = parsed
    }

    deinit { CMS_ContentInfo_free(message) }

    /// The content, if the signature over it is right. The signer's chain is a separate step.
    func verifiedContent() -> Bytes? {
        let output = BIO_new(BIO_s_mem())
        defer {
            BIO_free(output)
            ERR_clear_error()
        }
        guard CMS_verify(message, nil, nil, nil, output, UInt32(CMS_NO_SIGNER_CERT_VERIFY | CMS_BINARY)) == 1 else {
            return nil
        }
        let count = BIO_ctrl_pending(output)
        var content = Bytes(repeating: 0, count: count)
        BIO_read(output, &content, Int32(count))
        return content
    }

    /// Call after `verifiedContent`, which finds the signer.
    func signerProblem(roots: [X509Certificate], at now: Int) -> String? {
        let (signers, others) = (CMS_get0_signers(message), CMS_get1_certs(message))
        defer {
            shim_stack_free(signers)
            shim_stack_free_all(others)
        }
        guard shim_stack_count(signers) == 1, let signer = shim_stack_item(signers, 0) else {
            return "no single signer"
        }
        signerExtensions = (0..<X509_get_ext_count(signer)).map { index in
            var text = [CChar](repeating: 0, count: 80)
            OBJ_obj2txt(&text, 80, X509_EXTENSION_get_object(X509_get_ext(signer, index)), 1)
            return text.prefix { $0 != 0 }.map { UInt8(bitPattern: $0) }.text
        }
        return ChainValidation.validate(signer, through: others, roots: roots, at: now).problems.first?.text
    }
}
