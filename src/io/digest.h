/* Digests, signatures and random bytes, through libcrypto, which is loaded at first use. */
#pragma once

#include "base/buffer.h"

typedef enum { FL_SHA1, FL_SHA256 } fl_digest_kind;

/* Lowercase hexadecimal, with a NUL after it. */
typedef struct {
    char text[65];
} fl_digest;

bool fl_digest_of(fl_digest_kind kind, fl_str data, fl_digest *digest, fl_error *error);

/* For data that comes in pieces. A zeroed one may be freed. */
typedef struct {
    struct evp_md_ctx_st *state;
} fl_hasher;

bool fl_hasher_start(fl_hasher *hasher, fl_digest_kind kind, fl_error *error);
void fl_hasher_add(fl_hasher *hasher, fl_str data);
fl_digest fl_hasher_finish(fl_hasher *hasher); /* frees it too */
void fl_hasher_free(fl_hasher *hasher);

/* Fit for secrets. */
bool fl_random_bytes(void *bytes, size_t count, fl_error *error);
/* Sixty-four digits of such bytes. */
bool fl_random_digits(fl_digest *digits, fl_error *error);

bool fl_hmac_sha256(fl_str key, fl_str message, fl_digest *digest, fl_error *error);

/* Appends the RSA signature of `message`'s SHA-256, as bytes. The key is in PEM form. */
bool fl_sign_rs256(fl_str private_key, fl_str message, fl_buffer *signature, fl_error *error);

/* Two lowercase digits for each byte. */
void fl_put_hex_bytes(fl_buffer *out, fl_bytes bytes);
