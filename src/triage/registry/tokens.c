#include "triage/registry/tokens.h"

#include "triage/registry/rows.h"

#include <stdio.h>

static fl_sql_value text_of_digest(const fl_digest *digest) {
    return fl_sql_text(fl_str_of(digest->text));
}

static bool read_digest(void *context, const fl_sql_value *columns) {
    fl_digest *digest = context;
    snprintf(digest->text, sizeof digest->text, "%.*s", FL_STR_ARG(columns[0].text));
    return true;
}

bool fl_registry_admin_token(fl_registry *registry, fl_digest *digest, fl_error *error) {
    *digest = (fl_digest){0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    fl_sql_each(sql, FL_PLAIN_SQL("SELECT digest FROM admin_token"), read_digest, digest);
    return fl_sql_end(sql, error);
}

bool fl_registry_add_admin_token(fl_registry *registry, const fl_digest *digest, bool *is_done,
                                 fl_error *error) {
    return fl_registry_change(registry,
                              FL_SQL("INSERT INTO admin_token SELECT $1 "
                                     "WHERE NOT EXISTS (SELECT 1 FROM admin_token)",
                                     text_of_digest(digest)),
                              is_done, error);
}

static bool append_token(void *context, const fl_sql_value *columns) {
    fl_upload_tokens *tokens = context;
    fl_upload_token token = {.created = columns[2].number};
    read_digest(&token.digest, columns);
    snprintf(token.name, sizeof token.name, "%.*s", FL_STR_ARG(columns[1].text));
    return fl_vec_push(tokens, token);
}

bool fl_registry_upload_tokens(fl_registry *registry, fl_upload_tokens *tokens, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    fl_sql_each(sql,
                FL_PLAIN_SQL("SELECT digest, name, created FROM upload_tokens ORDER BY position"),
                append_token, tokens);
    return fl_sql_end(sql, error);
}

bool fl_registry_has_upload_token(fl_registry *registry, const fl_digest *digest, bool *exists,
                                  fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    *exists = fl_sql_first_number(
        sql, FL_SQL("SELECT 1 FROM upload_tokens WHERE digest = $1", text_of_digest(digest)));
    return fl_sql_end(sql, error);
}

bool fl_registry_add_upload_token(fl_registry *registry, const fl_upload_token *token,
                                  bool *is_done, fl_error *error) {
    return fl_registry_change(
        registry,
        FL_SQL("INSERT INTO upload_tokens (digest, name, created) SELECT $1, $2, $3 "
               "WHERE (SELECT count(*) FROM upload_tokens) < $4",
               text_of_digest(&token->digest), fl_sql_text(fl_str_of(token->name)),
               fl_sql_number(token->created), fl_sql_number(FL_MAX_TOKENS)),
        is_done, error);
}

bool fl_registry_revoke_upload_token(fl_registry *registry, const fl_digest *digest,
                                     fl_error *error) {
    return fl_registry_change(
        registry, FL_SQL("DELETE FROM upload_tokens WHERE digest = $1", text_of_digest(digest)),
        NULL, error);
}
