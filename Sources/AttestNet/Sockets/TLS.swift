import AttestCoding
import AttestCrypto
import AttestPlatform
import AttestSystem
import COpenSSL

/// Whom a client believes. Verification is never off.
package final class TLSTrust: @unchecked Sendable {
    package static let system = TLSTrust(roots: nil, checksName: true)

    fileprivate let context = SSL_CTX_new(TLS_client_method())
    fileprivate let checksName: Bool
    fileprivate let isPinned: Bool
    /// Loading the system's roots takes tens of milliseconds, so it waits for the first handshake.
    private var needsSystemRoots: Bool
    private let lock = Lock()

    /// Trusts these roots alone, or with nil the system's.
    package init(roots: [X509Certificate]?, checksName: Bool) {
        self.checksName = checksName
        isPinned = roots != nil
        needsSystemRoots = roots == nil
        shim_configure(context)
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nil)
        for root in roots ?? [] { X509_STORE_add_cert(SSL_CTX_get_cert_store(context), root.pointer) }
    }

    deinit { SSL_CTX_free(context) }

    fileprivate func newSession() -> OpaquePointer? {
        lock.withLock {
            if needsSystemRoots {
                let file = ProcessInfo.processInfo.environment["SSL_CERT_FILE"] ?? SystemRoots.file
                if let file { SSL_CTX_load_verify_file(context, file) }
                SSL_CTX_set_default_verify_dir(context)
            }
            needsSystemRoots = false
        }
        return SSL_new(context)
    }
}

/// The chain and key that a server presents. The chain is sent as given, valid or not.
package final class TLSIdentity: @unchecked Sendable {
    fileprivate let context = SSL_CTX_new(TLS_server_method())

    /// One that acts as APNs prefers HTTP/2, and asks for a client's certificate, of which it takes any or none.
    package init(chain: [Bytes], key: PrivateKey, actsAsAPNs: Bool = false) throws {
        shim_configure(context)
        if actsAsAPNs {
            shim_prefer_http2(context)
            SSL_CTX_set_verify(context, SSL_VERIFY_PEER) { _, _ in 1 }
            // Without this, OpenSSL fails a client that resumes its session.
            SSL_CTX_set_session_id_context(context, [1], 1)
        }
        shim_on_server_name(context) { ssl, _, _ in
            let session = SSL_get_ex_data(ssl, 0).map { Unmanaged<TLSSession>.fromOpaque($0).takeUnretainedValue() }
            session?.presentIdentityForName()
            return SSL_TLSEXT_ERR_OK
        }
        let (certificates, pkcs8) = (chain.compactMap(X509Certificate.init), key.pkcs8)
        guard let leaf = certificates.first, SSL_CTX_use_certificate(context, leaf.pointer) == 1,
            SSL_CTX_use_PrivateKey_ASN1(EVP_PKEY_EC, context, pkcs8, pkcs8.count) == 1
        else { throw InputError("the TLS certificate and key do not fit together") }
        for certificate in certificates.dropFirst() { shim_add_chain_certificate(context, certificate.pointer) }
    }

    deinit { SSL_CTX_free(context) }
}

/// OpenSSL's state for one non-blocking connection.
final class TLSSession {
    private let ssl: OpaquePointer?
    private var isPinned = false
    private var identityForName: (String) -> TLSIdentity? = { _ in nil }
    /// OpenSSL allows one call at a time on a connection.
    private let lock = Lock()

    init(client trust: TLSTrust, host: String, asksForHTTP2: Bool, descriptor: Int32) {
        ssl = trust.newSession()
        isPinned = trust.isPinned
        let wanted = (asksForHTTP2 ? "h2" : "http/1.1").bytes
        SSL_set_alpn_protos(ssl, [UInt8(wanted.count)] + wanted, UInt32(wanted.count + 1))
        SSL_set_fd(ssl, descriptor)
        SSL_set_connect_state(ssl)
        let isAddress = ServerURL.isAddress(host)
        if !isAddress { shim_set_server_name(ssl, host) }
        guard trust.checksName else { return }
        if !isAddress || X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) != 1 { SSL_set1_host(ssl, host) }
    }

    init(server identity: TLSIdentity, orFor name: @escaping (String) -> TLSIdentity?, descriptor: Int32) {
        ssl = SSL_new(identity.context)
        identityForName = name
        SSL_set_ex_data(ssl, 0, Unmanaged.passUnretained(self).toOpaque())
        SSL_set_fd(ssl, descriptor)
        SSL_set_accept_state(ssl)
    }

    deinit { SSL_free(ssl) }

    var hasPeerCertificate: Bool { lock.withLock { SSL_get0_peer_certificate(ssl) != nil } }

    fileprivate func presentIdentityForName() {
        guard let name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name),
            let identity = identityForName(String(cString: name))
        else { return }
        withExtendedLifetime(identity) { _ = SSL_set_SSL_CTX(ssl, identity.context) }
    }

    /// Returns the poll events to wait for, or nil once the handshake is done.
    func handshake() throws -> Int32? {
        switch attempt({ SSL_do_handshake(ssl) }) {
        case .moved: return nil
        case .wants(let events): return events
        case .ended: throw failure
        }
    }

    func read(into buffer: UnsafeMutableRawBufferPointer) -> Connection.Progress {
        attempt { SSL_read(ssl, buffer.baseAddress, Int32(clamping: buffer.count)) }
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Connection.Progress {
        attempt { SSL_write(ssl, bytes.baseAddress, Int32(clamping: bytes.count)) }
    }

    private func attempt(_ call: () -> Int32) -> Connection.Progress {
        lock.withLock {
            ERR_clear_error()
            let result = call()
            if result > 0 { return .moved(Int(result)) }
            switch SSL_get_error(ssl, result) {
            case SSL_ERROR_WANT_READ: return .wants(POLLIN)
            case SSL_ERROR_WANT_WRITE: return .wants(POLLOUT)
            default: return .ended
            }
        }
    }

    /// Which check failed, and what would mend it.
    private var failure: NetError {
        let code = SSL_get_verify_result(ssl)
        let detail = String(cString: X509_verify_cert_error_string(code))
        switch Int32(code) {
        case X509_V_OK:
            let reason =
                ERR_reason_error_string(ERR_get_error()).map { String(cString: $0) } ?? "the connection was closed"
            return .noHandshake(reason)
        case X509_V_ERR_HOSTNAME_MISMATCH, X509_V_ERR_IP_ADDRESS_MISMATCH:
            return .tls(
                "the name check: the certificate is for another host (\(detail)). With --ca, --any-host skips this check"
            )
        case X509_V_ERR_CERT_HAS_EXPIRED, X509_V_ERR_CERT_NOT_YET_VALID:
            return .tls("the date check: \(detail)")
        default:
            return .tls(
                "the chain check: the certificate does not lead to "
                    + (isPinned
                        ? "the CA of --ca (\(detail))"
                        : "one of the system's roots (\(detail)). For a private CA, pass --ca FILE"))
        }
    }
}
