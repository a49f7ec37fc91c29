/* The secrets in cookies and in one-time links. */
#pragma once

#include "io/digest.h"
#include "triage/registry/accounts.h"

typedef struct {
    fl_secret_purpose purpose;
    char text[65]; /* only of a new one */
    fl_digest digest;
} fl_code;

bool fl_code_make(fl_secret_purpose purpose, fl_code *code, fl_error *error);
/* One that a client has sent. */
fl_code fl_code_of(fl_secret_purpose purpose, fl_str text);

static inline fl_account_secret fl_code_secret(const fl_code *code) {
    return (fl_account_secret){code->purpose, fl_str_of(code->digest.text)};
}
