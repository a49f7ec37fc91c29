#include "server/token_files.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/output_file.h"
#include "io/json_values.h"
#include "server/data_folder.h"
#include "server/log.h"

#include <stdio.h>
#include <sys/stat.h>

enum { SECRET_BYTES = 32 }; /* sentry-cli expects 64 hexadecimal digits */
enum { ID_DIGITS = 12, FILE_VERSION = 1, MAX_FILE_SIZE = 4 << 20 };

bool fl_put_new_secret(fl_buffer *out, fl_error *error) {
    uint8_t bytes[SECRET_BYTES];
    if (!fl_random_bytes(bytes, sizeof bytes, error)) {
        return false;
    }
    fl_put_hex_bytes(out, (fl_bytes){bytes, sizeof bytes});
    return !out->failed || fl_fail_memory(error);
}

fl_str fl_token_id(const fl_upload_token *token) {
    return (fl_str){token->digest.text, ID_DIGITS};
}

void fl_json_open_token(fl_buffer *out, const fl_upload_token *token) {
    fl_json_open(out, NULL, '{');
    fl_json_put_text(out, "id", fl_token_id(token));
    fl_json_put_text(out, "name", fl_str_of(token->name));
    fl_json_put_number(out, "created", token->created);
}

static bool make_admin_file(const char *data, fl_buffer *secret, fl_error *error) {
    if (!fl_put_new_secret(secret, error)) {
        return false;
    }
    fl_put_char(secret, '\n');
    mode_t usual = umask(077);
    bool ok = fl_data_folder_write(data, FL_ADMIN_TOKEN_FILE, fl_buffer_str(secret), error);
    umask(usual);
    return ok;
}

static void log_admin_file(const char *path) {
    fl_log(FL_LOG_INFO, "the admin token is in a file", FL_LOG_TEXT("path", path));
}

bool fl_admin_token_load(const char *data, fl_digest *digest, fl_error *error) {
    fl_buffer buffer = {0};
    fl_buffer contents = {0};
    fl_printf(&buffer, "%s/" FL_ADMIN_TOKEN_FILE, data);
    const char *path = fl_buffer_cstring(&buffer);
    bool ok = fl_is_file(path) ? fl_file_read(path, 4096, &contents, error)
                               : make_admin_file(data, &contents, error);
    fl_str secret = fl_str_trim(fl_buffer_str(&contents));
    ok = ok && (secret.len || fl_fail(error, "%s: empty: remove it for a new token", path)) &&
         fl_digest_of(FL_SHA256, secret, digest, error);
    if (ok) {
        log_admin_file(path);
    }
    fl_buffer_free(&buffer);
    fl_buffer_free(&contents);
    return ok;
}

/* Threads share the umask, so the file is made in the inbox's folder, which is private. */
bool fl_admin_token_copy(const char *data, fl_str secret, fl_error *error) {
    fl_arena arena = {0};
    const char *draft =
        fl_arena_printf(&arena, "%s/" FL_INBOX_FOLDER "/" FL_ADMIN_TOKEN_FILE, data).ptr;
    const char *path = fl_arena_printf(&arena, "%s/" FL_ADMIN_TOKEN_FILE, data).ptr;
    fl_str line = fl_arena_printf(&arena, "%.*s\n", FL_STR_ARG(secret));
    bool ok = ((draft && path && line.ptr) || fl_fail_memory(error)) &&
              fl_output_file_put(draft, line, error) &&
              ((chmod(draft, S_IRUSR | S_IWUSR) == 0 && rename(draft, path) == 0) ||
               fl_fail_errno(error, path));
    if (ok) {
        log_admin_file(path);
    }
    fl_arena_free(&arena);
    return ok;
}

static bool read_tokens(fl_upload_tokens *tokens, fl_json root, fl_error *error) {
    if (fl_json_number_at(root, "version") != FILE_VERSION) {
        return fl_fail(error, "damaged, or written by a later Faultline");
    }
    FL_JSON_EACH (item, fl_json_get(root, "tokens")) {
        fl_upload_token token = {.created = fl_json_number_at(item.value, "created")};
        fl_str digest = fl_json_text_at(item.value, "sha256");
        fl_str name = fl_json_text_at(item.value, "name");
        if (digest.len != sizeof token.digest.text - 1) {
            return fl_fail(error, "damaged: a token has no digest");
        }
        memcpy(token.digest.text, digest.ptr, digest.len);
        snprintf(token.name, sizeof token.name, "%.*s", FL_STR_ARG(name));
        if (!fl_vec_push(tokens, token)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool parse_tokens(fl_upload_tokens *tokens, fl_str text, fl_error *error) {
    fl_json root;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(text.ptr, text.len, &root, &cause);
    if (!document) {
        return fl_fail(error, "damaged: %s", cause);
    }
    bool ok = read_tokens(tokens, root, error);
    fl_json_destroy(document);
    return ok;
}

bool fl_upload_tokens_load(const char *data, fl_upload_tokens *tokens, fl_error *error) {
    fl_buffer buffer = {0};
    fl_buffer contents = {0};
    fl_printf(&buffer, "%s/" FL_UPLOAD_TOKENS_FILE, data);
    const char *path = fl_buffer_cstring(&buffer);
    bool ok = !fl_is_file(path) ||
              (fl_file_read(path, MAX_FILE_SIZE, &contents, error) &&
               (parse_tokens(tokens, fl_buffer_str(&contents), error) || fl_fail_in(error, path)));
    fl_buffer_free(&buffer);
    fl_buffer_free(&contents);
    return ok;
}

bool fl_upload_tokens_save(const char *data, const fl_upload_tokens *tokens,
                           const fl_upload_token *omitted, fl_error *error) {
    fl_buffer text = {0};
    fl_json_open(&text, NULL, '{');
    fl_json_put_number(&text, "version", FILE_VERSION);
    fl_json_open(&text, "tokens", '[');
    for (size_t i = 0; i < tokens->count; i++) {
        const fl_upload_token *token = &tokens->items[i];
        if (token != omitted) {
            fl_json_open_token(&text, token);
            fl_json_put_word(&text, "sha256", token->digest.text);
            fl_json_close(&text, '}');
        }
    }
    fl_json_close(&text, ']');
    fl_json_close(&text, '}');
    fl_json_end_line(&text);
    bool ok = text.failed
                  ? fl_fail_memory(error)
                  : fl_data_folder_write(data, FL_UPLOAD_TOKENS_FILE, fl_buffer_str(&text), error);
    fl_buffer_free(&text);
    return ok;
}
