import AttestCoding
import AttestCrypto
import COpenSSL

/// OpenSSL's path validation, against the given roots and never the system's.
enum ChainValidation {
    struct Problem {
        let code: Int32
        let depth: Int32

        var text: String { String(cString: X509_verify_cert_error_string(Int(code))) }
    }

    private final class Collector {
        var problems: [Problem] = []
    }

    /// Everything that is wrong, not only the first thing, and the length of the path that was built.
    static func validate(_ leaf: OpaquePointer?, through others: OpaquePointer?, roots: [X509Certificate], at now: Int)
        -> (problems: [Problem], length: Int)
    {
        let (store, context, collector) = (X509_STORE_new(), X509_STORE_CTX_new(), Collector())
        defer {
            X509_STORE_CTX_free(context)
            X509_STORE_free(store)
            ERR_clear_error()
        }
        for root in roots { X509_STORE_add_cert(store, root.pointer) }
        X509_STORE_CTX_init(context, store, leaf, others)
        X509_STORE_CTX_set_time(context, 0, time_t(now))
        X509_STORE_CTX_set_ex_data(context, 0, Unmanaged.passUnretained(collector).toOpaque())
        X509_STORE_CTX_set_verify_cb(context) { passed, context in
            guard passed == 0, let pointer = X509_STORE_CTX_get_ex_data(context, 0) else { return passed }
            let problem = Problem(
                code: X509_STORE_CTX_get_error(context), depth: X509_STORE_CTX_get_error_depth(context))
            Unmanaged<Collector>.fromOpaque(pointer).takeUnretainedValue().problems.append(problem)
            return 1
        }
        if X509_verify_cert(context) != 1 { collector.problems.append(Problem(code: X509_V_ERR_UNSPECIFIED, depth: 0)) }
        return (collector.problems, Int(shim_stack_count(X509_STORE_CTX_get0_chain(context))))
    }

    static func problems(leaf: X509Certificate, issuer: X509Certificate, roots: [X509Certificate], at now: Int)
        -> (refusals: [Refusal], skipsIssuer: Bool)
    {
        let others = shim_stack_new()
        defer { shim_stack_free(others) }
        shim_stack_push(others, issuer.pointer)
        let (problems, length) = validate(leaf.pointer, through: others, roots: roots, at: now)
        var refusals = problems.map { problem in
            Refusal(
                reason(for: problem),
                "\(problem.text), at the \(["leaf", "intermediate", "root"][min(2, max(0, Int(problem.depth)))])")
        }
        let skipsIssuer = problems.isEmpty && length < 3
        if skipsIssuer {
            refusals.append(Refusal(.leafNotSigned, "a path that leaves out the second certificate"))
        }
        return (refusals, skipsIssuer)
    }

    private static func reason(for problem: Problem) -> Reason {
        let isLeaf = problem.depth == 0
        switch problem.code {
        case X509_V_ERR_CERT_HAS_EXPIRED: return isLeaf ? .leafExpired : .issuerExpired
        case X509_V_ERR_CERT_NOT_YET_VALID: return isLeaf ? .leafNotYetValid : .issuerNotYetValid
        case X509_V_ERR_INVALID_CA, X509_V_ERR_KEYUSAGE_NO_CERTSIGN: return .issuerNotCA
        case X509_V_ERR_CERT_SIGNATURE_FAILURE, X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
            X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT,
            X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT,
            X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
            return isLeaf ? .leafNotSigned : .untrustedRoot
        default: return .invalidChain
        }
    }
}
