/* The tokens of servers that share a registry in PostgreSQL. SQLite's has no tables for them. */
#pragma once

#include "base/vec.h"
#include "io/digest.h"
#include "triage/registry/registry.h"

enum { FL_MAX_TOKEN_NAME = 100, FL_MAX_TOKENS = 1000 };

/* Only the secret's digest is kept. */
typedef struct {
    fl_digest digest;
    char name[FL_MAX_TOKEN_NAME + 1];
    uint64_t created;
} fl_upload_token;

typedef FL_VEC(fl_upload_token) fl_upload_tokens;

/* Empty while there is none. */
bool fl_registry_admin_token(fl_registry *registry, fl_digest *digest, fl_error *error);
/* Not done where there is one already. */
bool fl_registry_add_admin_token(fl_registry *registry, const fl_digest *digest, bool *is_done,
                                 fl_error *error);

/* Appends them, the oldest first. */
bool fl_registry_upload_tokens(fl_registry *registry, fl_upload_tokens *tokens, fl_error *error);
bool fl_registry_has_upload_token(fl_registry *registry, const fl_digest *digest, bool *exists,
                                  fl_error *error);
/* Not done where there would be too many. */
bool fl_registry_add_upload_token(fl_registry *registry, const fl_upload_token *token,
                                  bool *is_done, fl_error *error);
bool fl_registry_revoke_upload_token(fl_registry *registry, const fl_digest *digest,
                                     fl_error *error);
