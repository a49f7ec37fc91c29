#include "server/accounts/codes.h"

#include "server/token_files.h"

#include <stdio.h>

bool fl_code_make(fl_secret_purpose purpose, fl_code *code, fl_error *error) {
    *code = (fl_code){.purpose = purpose};
    fl_buffer text = {0};
    bool ok = fl_put_new_secret(&text, error) &&
              fl_digest_of(FL_SHA256, fl_buffer_str(&text), &code->digest, error);
    snprintf(code->text, sizeof code->text, "%s", fl_buffer_cstring(&text));
    fl_buffer_free(&text);
    return ok;
}

fl_code fl_code_of(fl_secret_purpose purpose, fl_str text) {
    fl_code code = {.purpose = purpose};
    /* After a failure the digest is empty, and so matches none. */
    fl_digest_of(FL_SHA256, text, &code.digest, NULL);
    return code;
}
