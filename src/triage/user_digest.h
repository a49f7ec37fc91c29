/* What counts keep of a user, since they last longer than a user's id should. */
#pragma once

#include "io/digest.h"

enum { FL_USER_DIGEST_DIGITS = 20 };

/* The start of the id's SHA-256, or no digits for no id. It is stored, and every event store must
 * make the same of it, or a user would count twice after a move. */
static inline bool fl_user_digest(fl_str user, fl_digest *digest, fl_error *error) {
    bool ok = !user.len || fl_digest_of(FL_SHA256, user, digest, error);
    digest->text[user.len ? FL_USER_DIGEST_DIGITS : 0] = '\0';
    return ok;
}
