/* The admin token, and the upload tokens that it can make and revoke. They are kept in the data
 * folder, or else shared through a registry in PostgreSQL. Thread-safe. */
#pragma once

#include "server/settings.h"
#include "server/token_files.h"

typedef struct fl_tokens fl_tokens;

typedef enum { FL_TOKEN_UNKNOWN, FL_TOKEN_UPLOAD, FL_TOKEN_ADMIN } fl_token_kind;
typedef enum { FL_TOKENS_CHANGED, FL_TOKENS_REFUSED, FL_TOKENS_FAILED } fl_tokens_outcome;

/* Makes the admin token if there is none. Call it before there are threads. */
fl_tokens *fl_tokens_open(const fl_settings *settings, fl_error *error);
void fl_tokens_close(fl_tokens *tokens);

/* Never waits. Of shared tokens it knows only the admin's, as that was last learned. */
fl_token_kind fl_tokens_identify(fl_tokens *tokens, fl_str secret);

/* For shared tokens. The first comes before the others, which wait for the registry. */
void fl_tokens_share(fl_tokens *tokens, fl_registry *registry);
/* If the registry has none, a web node makes one, and leaves it in its data folder. */
bool fl_tokens_learn_admin(fl_tokens *tokens, fl_error *error);
bool fl_tokens_identify_shared(fl_tokens *tokens, fl_str secret, fl_token_kind *kind,
                               fl_error *error);

/* Appends the new token as JSON, which is the only time that its secret is told. Refuses when there
 * are too many. */
fl_tokens_outcome fl_tokens_add(fl_tokens *tokens, fl_str name, fl_buffer *out, fl_error *error);
/* Refuses an id that no token has. */
fl_tokens_outcome fl_tokens_revoke(fl_tokens *tokens, fl_str id, fl_error *error);
bool fl_tokens_put_list(fl_tokens *tokens, fl_buffer *out, fl_error *error);
