/* Tokens as the data folder keeps them. Errors name the file. */
#pragma once

#include "triage/registry/tokens.h"

bool fl_put_new_secret(fl_buffer *out, fl_error *error);
fl_str fl_token_id(const fl_upload_token *token);
/* Its id, name and time, in an object that the caller closes. */
void fl_json_open_token(fl_buffer *out, const fl_upload_token *token);

/* Makes the token if there is none. Call it before there are threads. */
bool fl_admin_token_load(const char *data, fl_digest *digest, fl_error *error);
/* Writes a token whose digest is kept elsewhere, once the inbox has its folder. */
bool fl_admin_token_copy(const char *data, fl_str secret, fl_error *error);

bool fl_upload_tokens_load(const char *data, fl_upload_tokens *tokens, fl_error *error);
/* Writes all but `omitted`, which may be NULL. */
bool fl_upload_tokens_save(const char *data, const fl_upload_tokens *tokens,
                           const fl_upload_token *omitted, fl_error *error);
