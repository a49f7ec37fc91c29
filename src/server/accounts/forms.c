#include "server/accounts/forms.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "server/accounts/browser.h"
#include "server/accounts/passwords.h"
#include "server/http/answer.h"
#include "server/http/json_body.h"
#include "server/inbox/inbox.h"
#include "server/log.h"

#include <ctype.h>
#include <stdio.h>

enum { MIN_PASSWORD_CHARACTERS = 10, MAX_PASSWORD_BYTES = 1024 };

fl_str fl_plain_account_name(fl_arena *arena, fl_str name) {
    name = fl_str_trim(name);
    char *plain = fl_arena_alloc(arena, name.len + 1, 1);
    for (size_t i = 0; plain && i < name.len; i++) {
        plain[i] = fl_lower(name.ptr[i]);
    }
    return plain ? (fl_str){plain, name.len} : FL_NO_STR;
}

static fl_str copy_member(fl_arena *arena, fl_json object, const char *key) {
    return fl_str_or(fl_arena_str(arena, fl_json_text_at(object, key)), FL_NO_STR);
}

bool fl_read_account_form(const fl_server *server, fl_http_request *request, fl_arena *arena,
                          fl_account_form *form) {
    if (!fl_admit_origin(server, request)) {
        return false;
    }
    fl_json root;
    fl_json_document *document = fl_http_json_body(request, &root);
    if (!document) {
        return false;
    }
    *form = (fl_account_form){.name = fl_plain_account_name(arena, fl_json_text_at(root, "name")),
                              .role = copy_member(arena, root, "role"),
                              .code = fl_str_trim(copy_member(arena, root, "code")),
                              .password = copy_member(arena, root, "password"),
                              .current_password = copy_member(arena, root, "current_password")};
    fl_json_destroy(document);
    return true;
}

/* Such a name can stand in an address as it is, and cannot pass for another. */
static bool is_fit_name(fl_str name) {
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];
        if (!isalnum(c) && !(i && c && strchr("._-+@", c))) {
            return false;
        }
    }
    return name.len && name.len <= FL_MAX_ACCOUNT_NAME;
}

bool fl_take_name(fl_http_request *request, fl_str name, fl_account *account) {
    if (!is_fit_name(name)) {
        fl_http_fail(request, 422,
                     "a name, such as an email address, starts with a letter or digit and has at "
                     "most %d of a-z 0-9 . _ - + @",
                     FL_MAX_ACCOUNT_NAME);
        return false;
    }
    snprintf(account->name, sizeof account->name, "%.*s", FL_STR_ARG(name));
    return true;
}

bool fl_take_role(fl_http_request *request, fl_str role, fl_account *account) {
    account->is_admin = fl_str_iis(role, "admin");
    if (!account->is_admin && !fl_str_iis(role, "member")) {
        fl_http_fail(request, 422, "a role is \"admin\" or \"member\"");
        return false;
    }
    return true;
}

static size_t count_characters(fl_str utf8) {
    size_t count = 0;
    for (size_t i = 0; i < utf8.len; i++) {
        count += ((unsigned char)utf8.ptr[i] & 0xc0) != 0x80;
    }
    return count;
}

bool fl_take_password(fl_http_request *request, fl_str password, fl_account *account) {
    if (password.len > MAX_PASSWORD_BYTES || count_characters(password) < MIN_PASSWORD_CHARACTERS) {
        fl_http_fail(request, 422, "a password has at least %d characters, and at most %d bytes",
                     MIN_PASSWORD_CHARACTERS, MAX_PASSWORD_BYTES);
        return false;
    }
    fl_error error;
    return fl_hash_password(password, &account->password, &error) ||
           fl_refuse_for_now(request, &error);
}

fl_sql *fl_account_work_begin(fl_account_work *work, const fl_server *server, fl_sql_mode mode) {
    work->sql = fl_sql_begin(server->inbox->registry, mode, &work->error);
    return work->sql;
}

bool fl_account_work_end(fl_account_work *work, fl_http_request *request) {
    return fl_sql_end(work->sql, &work->error) || fl_refuse_for_now(request, &work->error);
}

/* The cause names the server's files, and strangers may be asking. */
bool fl_refuse_for_now(fl_http_request *request, const fl_error *error) {
    fl_log(FL_LOG_ERROR, "cannot use the accounts", FL_LOG_TEXT("cause", error->message));
    fl_http_fail(request, 503, "accounts cannot be used now: the server's log says why");
    return false;
}

void fl_json_open_account(fl_buffer *out, const char *key, const fl_account *account) {
    fl_json_open(out, key, '{');
    fl_json_put_number(out, "id", account->id);
    fl_json_put_text(out, "name", fl_str_of(account->name));
    fl_json_put_word(out, "role", fl_account_role(account));
    fl_json_put_bool(out, "has_password", account->password.text[0] != 0);
    fl_json_put_number(out, "created", account->created);
}

void fl_answer_privately(fl_http_request *request, unsigned status, fl_buffer *body) {
    fl_json_close(body, '}');
    fl_json_end_line(body);
    fl_http_add_header(request, "Cache-Control", FL_STR("no-store"));
    fl_http_answer_json(request, status, body);
}
