#include "server/tokens.h"

#include "base/json_writer.h"
#include "server/log.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

struct fl_tokens {
    const fl_settings *settings;
    fl_registry *registry; /* NULL unless they are shared */
    pthread_mutex_t lock;
    fl_digest admin;
    fl_upload_tokens uploads; /* empty if they are shared */
};

fl_tokens *fl_tokens_open(const fl_settings *settings, fl_error *error) {
    fl_tokens *tokens = malloc(sizeof *tokens);
    if (!tokens) {
        fl_fail_memory(error);
        return NULL;
    }
    *tokens = (fl_tokens){.settings = settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool are_shared = settings->postgres.url != NULL;
    bool has_admin =
        settings->token ? fl_digest_of(FL_SHA256, fl_str_of(settings->token), &tokens->admin, error)
                        : are_shared || fl_admin_token_load(settings->data, &tokens->admin, error);
    if (!has_admin ||
        !(are_shared || fl_upload_tokens_load(settings->data, &tokens->uploads, error))) {
        fl_tokens_close(tokens);
        return NULL;
    }
    return tokens;
}

void fl_tokens_close(fl_tokens *tokens) {
    if (tokens) {
        fl_vec_free(&tokens->uploads);
        free(tokens);
    }
}

/* Takes the same time wherever they differ. */
static bool are_equal(const fl_digest *a, const fl_digest *b) {
    unsigned difference = 0;
    for (size_t i = 0; i < sizeof a->text - 1; i++) {
        difference |= (unsigned char)(a->text[i] ^ b->text[i]);
    }
    return !difference;
}

fl_token_kind fl_tokens_identify(fl_tokens *tokens, fl_str secret) {
    fl_digest digest;
    if (!fl_digest_of(FL_SHA256, secret, &digest, NULL)) {
        return FL_TOKEN_UNKNOWN;
    }
    pthread_mutex_lock(&tokens->lock);
    bool is_admin = are_equal(&digest, &tokens->admin);
    bool is_known = false;
    for (size_t i = 0; !is_admin && i < tokens->uploads.count; i++) {
        is_known |= are_equal(&digest, &tokens->uploads.items[i].digest);
    }
    pthread_mutex_unlock(&tokens->lock);
    return is_admin ? FL_TOKEN_ADMIN : is_known ? FL_TOKEN_UPLOAD : FL_TOKEN_UNKNOWN;
}

void fl_tokens_share(fl_tokens *tokens, fl_registry *registry) {
    tokens->registry = registry;
}

/* Of nodes that try at once, one succeeds. */
static bool make_shared_admin(const fl_tokens *tokens, fl_error *error) {
    fl_buffer secret = {0};
    fl_digest digest;
    bool is_done = false;
    bool ok = fl_put_new_secret(&secret, error) &&
              fl_digest_of(FL_SHA256, fl_buffer_str(&secret), &digest, error) &&
              fl_registry_add_admin_token(tokens->registry, &digest, &is_done, error);
    fl_error cause;
    if (ok && is_done &&
        !fl_admin_token_copy(tokens->settings->data, fl_buffer_str(&secret), &cause)) {
        fl_log(FL_LOG_WARN, "cannot write the admin token", FL_LOG_TEXT("cause", cause.message));
    }
    fl_buffer_free(&secret);
    return ok;
}

bool fl_tokens_learn_admin(fl_tokens *tokens, fl_error *error) {
    if (tokens->settings->token) {
        return true;
    }
    fl_digest digest;
    bool ok = fl_registry_admin_token(tokens->registry, &digest, error);
    if (ok && !*digest.text && (tokens->settings->roles & FL_NODE_WEB)) {
        ok = make_shared_admin(tokens, error) &&
             fl_registry_admin_token(tokens->registry, &digest, error);
    }
    if (ok) {
        pthread_mutex_lock(&tokens->lock);
        tokens->admin = digest;
        pthread_mutex_unlock(&tokens->lock);
    }
    return ok;
}

bool fl_tokens_identify_shared(fl_tokens *tokens, fl_str secret, fl_token_kind *kind,
                               fl_error *error) {
    fl_digest digest;
    bool is_upload = false;
    bool ok = fl_digest_of(FL_SHA256, secret, &digest, error) &&
              fl_registry_has_upload_token(tokens->registry, &digest, &is_upload, error) &&
              (is_upload || fl_tokens_learn_admin(tokens, error));
    *kind = is_upload ? FL_TOKEN_UPLOAD : fl_tokens_identify(tokens, secret);
    return ok;
}

static bool add_to_file(fl_tokens *tokens, const fl_upload_token *token, bool *is_done,
                        fl_error *error) {
    pthread_mutex_lock(&tokens->lock);
    *is_done = tokens->uploads.count < FL_MAX_TOKENS;
    bool ok = !*is_done || fl_vec_push(&tokens->uploads, *token) || fl_fail_memory(error);
    if (ok && *is_done &&
        !fl_upload_tokens_save(tokens->settings->data, &tokens->uploads, NULL, error)) {
        tokens->uploads.count--;
        ok = false;
    }
    pthread_mutex_unlock(&tokens->lock);
    return ok;
}

static fl_tokens_outcome keep(fl_tokens *tokens, const fl_upload_token *token, fl_error *error) {
    bool is_done = false;
    if (tokens->registry ? !fl_registry_add_upload_token(tokens->registry, token, &is_done, error)
                         : !add_to_file(tokens, token, &is_done, error)) {
        return FL_TOKENS_FAILED;
    }
    if (!is_done) {
        fl_error_set(error, "there are %d tokens already: revoke some", FL_MAX_TOKENS);
        return FL_TOKENS_REFUSED;
    }
    fl_log(FL_LOG_INFO, "made an upload token", FL_LOG_STR("id", fl_token_id(token)),
           FL_LOG_TEXT("name", token->name));
    return FL_TOKENS_CHANGED;
}

fl_tokens_outcome fl_tokens_add(fl_tokens *tokens, fl_str name, fl_buffer *out, fl_error *error) {
    fl_upload_token token = {.created = (uint64_t)time(NULL)};
    snprintf(token.name, sizeof token.name, "%.*s", FL_STR_ARG(name));
    fl_buffer secret = {0};
    fl_tokens_outcome outcome = FL_TOKENS_FAILED;
    if (fl_put_new_secret(&secret, error) &&
        fl_digest_of(FL_SHA256, fl_buffer_str(&secret), &token.digest, error)) {
        outcome = keep(tokens, &token, error);
    }
    if (outcome == FL_TOKENS_CHANGED) {
        fl_json_open_token(out, &token);
        fl_json_put_text(out, "token", fl_buffer_str(&secret));
        fl_json_close(out, '}');
        fl_json_end_line(out);
    }
    fl_buffer_free(&secret);
    return outcome;
}

/* Free `copy` whatever the result. */
static bool copy_uploads(fl_tokens *tokens, fl_upload_tokens *copy, fl_error *error) {
    if (tokens->registry) {
        return fl_registry_upload_tokens(tokens->registry, copy, error);
    }
    bool ok = true;
    pthread_mutex_lock(&tokens->lock);
    for (size_t i = 0; ok && i < tokens->uploads.count; i++) {
        ok = fl_vec_push(copy, tokens->uploads.items[i]);
    }
    pthread_mutex_unlock(&tokens->lock);
    return ok || fl_fail_memory(error);
}

static fl_upload_token *find(const fl_upload_tokens *list, fl_str id) {
    for (size_t i = 0; i < list->count; i++) {
        if (fl_str_ieq(id, fl_token_id(&list->items[i]))) {
            return &list->items[i];
        }
    }
    return NULL;
}

static bool remove_from_file(fl_tokens *tokens, fl_str id, fl_error *error) {
    fl_upload_tokens *uploads = &tokens->uploads;
    pthread_mutex_lock(&tokens->lock);
    fl_upload_token *token = find(uploads, id);
    bool ok = fl_upload_tokens_save(tokens->settings->data, uploads, token, error);
    if (ok && token) {
        memmove(token, token + 1, (size_t)(fl_vec_last(uploads) - token) * sizeof *token);
        uploads->count--;
    }
    pthread_mutex_unlock(&tokens->lock);
    return ok;
}

static fl_tokens_outcome drop(fl_tokens *tokens, const fl_upload_token *token, fl_error *error) {
    if (!token) {
        fl_error_set(error, "no token has this id");
        return FL_TOKENS_REFUSED;
    }
    if (tokens->registry ? !fl_registry_revoke_upload_token(tokens->registry, &token->digest, error)
                         : !remove_from_file(tokens, fl_token_id(token), error)) {
        return FL_TOKENS_FAILED;
    }
    fl_log(FL_LOG_INFO, "revoked an upload token", FL_LOG_STR("id", fl_token_id(token)),
           FL_LOG_TEXT("name", token->name));
    return FL_TOKENS_CHANGED;
}

fl_tokens_outcome fl_tokens_revoke(fl_tokens *tokens, fl_str id, fl_error *error) {
    fl_upload_tokens list = {0};
    fl_tokens_outcome outcome = copy_uploads(tokens, &list, error)
                                    ? drop(tokens, find(&list, id), error)
                                    : FL_TOKENS_FAILED;
    fl_vec_free(&list);
    return outcome;
}

bool fl_tokens_put_list(fl_tokens *tokens, fl_buffer *out, fl_error *error) {
    fl_upload_tokens list = {0};
    bool ok = copy_uploads(tokens, &list, error);
    fl_json_open(out, NULL, '{');
    fl_json_open(out, "tokens", '[');
    for (size_t i = 0; i < list.count; i++) {
        fl_json_open_token(out, &list.items[i]);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
    fl_json_end_line(out);
    fl_vec_free(&list);
    return ok;
}
