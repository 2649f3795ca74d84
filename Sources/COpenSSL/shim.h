// OpenSSL's macros, as functions that Swift can call.
#pragma once
#include <openssl/bn.h>
#include <openssl/cms.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

static inline STACK_OF(X509) *shim_stack_new(void) { return sk_X509_new_null(); }
static inline void shim_stack_push(STACK_OF(X509) *stack, X509 *item) { sk_X509_push(stack, item); }
static inline int shim_stack_count(STACK_OF(X509) *stack) { return sk_X509_num(stack); }
static inline X509 *shim_stack_item(STACK_OF(X509) *stack, int index) { return sk_X509_value(stack, index); }
static inline void shim_stack_free(STACK_OF(X509) *stack) { sk_X509_free(stack); }
static inline void shim_stack_free_all(STACK_OF(X509) *stack) { sk_X509_pop_free(stack, X509_free); }

static inline void shim_set_server_name(SSL *ssl, const char *name) { SSL_set_tlsext_host_name(ssl, name); }
static inline void shim_on_server_name(SSL_CTX *context, int (*callback)(SSL *, int *, void *)) {
    SSL_CTX_set_tlsext_servername_callback(context, callback);
}
static inline void shim_add_chain_certificate(SSL_CTX *context, X509 *item) { SSL_CTX_add1_chain_cert(context, item); }
static inline void shim_configure(SSL_CTX *context) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
}

static inline int shim_select_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *chosen_count,
                                       const unsigned char *offered, unsigned int offered_count, void *unused) {
    static const unsigned char own[] = "\x02h2\x08http/1.1";
    int status = SSL_select_next_proto((unsigned char **)chosen, chosen_count, own, sizeof own - 1, offered, offered_count);
    return status == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}
static inline void shim_prefer_http2(SSL_CTX *context) { SSL_CTX_set_alpn_select_cb(context, shim_select_protocol, NULL); }

static inline int shim_digest(const EVP_MD *algorithm, const unsigned char *first, size_t first_count,
                              const unsigned char *second, size_t second_count, unsigned char *output) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    int status = context && EVP_DigestInit_ex(context, algorithm, NULL) &&
                 EVP_DigestUpdate(context, first, first_count) && EVP_DigestUpdate(context, second, second_count) &&
                 EVP_DigestFinal_ex(context, output, NULL);
    EVP_MD_CTX_free(context);
    return status;
}

// Deprecated, with nothing in its place.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline void shim_precompute(EC_GROUP *group) { EC_GROUP_precompute_mult(group, NULL); }
#pragma GCC diagnostic pop

static inline EVP_PKEY *shim_public_key(const char *curve, const unsigned char *point, size_t count) {
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, (char *)curve, 0),
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)point, count),
        OSSL_PARAM_END,
    };
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    if (context && EVP_PKEY_fromdata_init(context) == 1) {
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}
