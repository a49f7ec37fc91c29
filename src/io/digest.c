#include "io/digest.h"

#include <dlfcn.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <pthread.h>

#define LIBCRYPTO_FUNCTIONS(X)                                                                     \
    X(EVP_sha1)                                                                                    \
    X(EVP_sha256)                                                                                  \
    X(EVP_MD_CTX_new)                                                                              \
    X(EVP_MD_CTX_free)                                                                             \
    X(EVP_DigestInit_ex)                                                                           \
    X(EVP_DigestUpdate)                                                                            \
    X(EVP_DigestFinal_ex)                                                                          \
    X(EVP_DigestSignInit)                                                                          \
    X(EVP_DigestSign)                                                                              \
    X(EVP_PKEY_free)                                                                               \
    X(HMAC)                                                                                        \
    X(BIO_new_mem_buf)                                                                             \
    X(BIO_free)                                                                                    \
    X(PEM_read_bio_PrivateKey)                                                                     \
    X(RAND_bytes)

enum { MAX_SIGNATURE_SIZE = 1024 };

static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    LIBCRYPTO_FUNCTIONS(DECLARE)
    bool is_loaded;
} crypto;

static void load_libcrypto(void) {
    void *library = dlopen(FL_LIBCRYPTO_NAME, RTLD_LAZY | RTLD_LOCAL);
#define BIND(name) &&(*(void **)&crypto.name = dlsym(library, #name))
    crypto.is_loaded = library LIBCRYPTO_FUNCTIONS(BIND);
}

static bool load(fl_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libcrypto);
    return crypto.is_loaded ||
           fl_fail(error, "digests need %s, which could not be loaded", FL_LIBCRYPTO_NAME);
}

bool fl_hasher_start(fl_hasher *hasher, fl_digest_kind kind, fl_error *error) {
    *hasher = (fl_hasher){0};
    if (!load(error)) {
        return false;
    }
    const EVP_MD *method = kind == FL_SHA1 ? crypto.EVP_sha1() : crypto.EVP_sha256();
    hasher->state = crypto.EVP_MD_CTX_new();
    if (!hasher->state || !crypto.EVP_DigestInit_ex(hasher->state, method, NULL)) {
        fl_hasher_free(hasher);
        return fl_fail(error, "libcrypto could not start a digest");
    }
    return true;
}

void fl_hasher_add(fl_hasher *hasher, fl_str data) {
    crypto.EVP_DigestUpdate(hasher->state, data.ptr, data.len);
}

static void spell(uint8_t byte, char *digits) {
    digits[0] = "0123456789abcdef"[byte >> 4];
    digits[1] = "0123456789abcdef"[byte & 15];
}

static fl_digest spelled(const uint8_t *bytes, size_t size) {
    fl_digest digest = {{0}};
    for (size_t i = 0; i < size; i++) {
        spell(bytes[i], digest.text + 2 * i);
    }
    return digest;
}

fl_digest fl_hasher_finish(fl_hasher *hasher) {
    uint8_t bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    crypto.EVP_DigestFinal_ex(hasher->state, bytes, &size);
    fl_hasher_free(hasher);
    return spelled(bytes, size);
}

void fl_hasher_free(fl_hasher *hasher) {
    if (hasher->state) {
        crypto.EVP_MD_CTX_free(hasher->state);
    }
    hasher->state = NULL;
}

bool fl_digest_of(fl_digest_kind kind, fl_str data, fl_digest *digest, fl_error *error) {
    fl_hasher hasher;
    if (!fl_hasher_start(&hasher, kind, error)) {
        return false;
    }
    fl_hasher_add(&hasher, data);
    *digest = fl_hasher_finish(&hasher);
    return true;
}

bool fl_random_bytes(void *bytes, size_t count, fl_error *error) {
    return load(error) && (crypto.RAND_bytes(bytes, (int)count) == 1 ||
                           fl_fail(error, "the system gave no random bytes"));
}

bool fl_random_digits(fl_digest *digits, fl_error *error) {
    uint8_t bytes[sizeof digits->text / 2];
    if (!fl_random_bytes(bytes, sizeof bytes, error)) {
        return false;
    }
    *digits = spelled(bytes, sizeof bytes);
    return true;
}

bool fl_hmac_sha256(fl_str key, fl_str message, fl_digest *digest, fl_error *error) {
    if (!load(error)) {
        return false;
    }
    uint8_t bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!crypto.HMAC(crypto.EVP_sha256(), key.ptr, (int)fl_min(key.len, INT_MAX),
                     (const uint8_t *)message.ptr, message.len, bytes, &size)) {
        return fl_fail(error, "libcrypto could not sign a message");
    }
    *digest = spelled(bytes, size);
    return true;
}

bool fl_sign_rs256(fl_str private_key, fl_str message, fl_buffer *signature, fl_error *error) {
    if (!load(error)) {
        return false;
    }
    BIO *text = crypto.BIO_new_mem_buf(private_key.ptr, (int)fl_min(private_key.len, INT_MAX));
    /* With a passphrase given, a locked key cannot make libcrypto ask the terminal for one. */
    EVP_PKEY *key = text ? crypto.PEM_read_bio_PrivateKey(text, NULL, NULL, "") : NULL;
    EVP_MD_CTX *state = crypto.EVP_MD_CTX_new();
    uint8_t bytes[MAX_SIGNATURE_SIZE];
    size_t size = sizeof bytes;
    bool ok =
        key && state &&
        crypto.EVP_DigestSignInit(state, NULL, crypto.EVP_sha256(), NULL, key) == 1 &&
        crypto.EVP_DigestSign(state, bytes, &size, (const uint8_t *)message.ptr, message.len) == 1;
    fl_put_raw(signature, bytes, ok ? size : 0);
    crypto.EVP_MD_CTX_free(state);
    crypto.EVP_PKEY_free(key);
    crypto.BIO_free(text);
    return ok || fl_fail(error, "the private key is not an RSA key in PEM form");
}

void fl_put_hex_bytes(fl_buffer *out, fl_bytes bytes) {
    for (size_t i = 0; i < bytes.len; i++) {
        char digits[2];
        spell(bytes.ptr[i], digits);
        fl_put_raw(out, digits, sizeof digits);
    }
}
