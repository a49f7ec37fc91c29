#include "server/accounts/passwords.h"

#include "io/digest.h"

#include <argon2.h>

/* OWASP's figures for Argon2id. A hash names its own, so these can rise. */
enum { PASSES = 2, MEMORY_KIB = 19 * 1024, LANES = 1, SALT_BYTES = 16, HASH_BYTES = 32 };

bool fl_hash_password(fl_str password, fl_password_hash *hash, fl_error *error) {
    uint8_t salt[SALT_BYTES];
    if (!fl_random_bytes(salt, sizeof salt, error)) {
        return false;
    }
    int status = argon2id_hash_encoded(PASSES, MEMORY_KIB, LANES, password.ptr, password.len, salt,
                                       sizeof salt, HASH_BYTES, hash->text, sizeof hash->text);
    return status == ARGON2_OK || fl_fail(error, "argon2: %s", argon2_error_message(status));
}

bool fl_password_matches(fl_str password, const fl_password_hash *hash) {
    if (!hash->text[0]) {
        fl_password_hash unused;
        fl_hash_password(password, &unused, NULL);
        return false;
    }
    return argon2id_verify(hash->text, password.ptr, password.len) == ARGON2_OK;
}
