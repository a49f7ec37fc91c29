#include "server/accounts/sign_in.h"

#include "base/json_writer.h"
#include "server/accounts/browser.h"
#include "server/accounts/forms.h"
#include "server/accounts/passwords.h"
#include "server/http/answer.h"
#include "server/log.h"
#include "server/tokens.h"
#include "triage/registry/account_attempts.h"

#include <inttypes.h>

static void answer_session(fl_http_request *request, const fl_account *account, bool needs_setup) {
    fl_buffer body = {0};
    fl_json_open(&body, NULL, '{');
    if (account->id) {
        fl_json_open_account(&body, "account", account);
        fl_json_close(&body, '}');
    } else {
        fl_put(&body, "\"account\":null,");
    }
    fl_json_put_bool(&body, "needs_setup", needs_setup);
    fl_answer_privately(request, 200, &body);
}

static bool find_signed_in(fl_server *server, fl_http_request *request, fl_account *account) {
    fl_error error;
    return fl_find_signed_in(server, request, account, &error) ||
           fl_refuse_for_now(request, &error);
}

void fl_show_session(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_account account;
    if (!find_signed_in(server, request, &account)) {
        return;
    }
    fl_account_work work;
    uint64_t count = fl_accounts_count(fl_account_work_begin(&work, server, FL_SQL_READ));
    if (fl_account_work_end(&work, request)) {
        answer_session(request, &account, !count);
    }
}

void fl_sign_out(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    if (!fl_admit_origin(server, request)) {
        return;
    }
    fl_code code = fl_code_of(FL_SECRET_SIGN_IN, fl_sign_in_cookie(request));
    fl_account_work work;
    fl_secret_remove(fl_account_work_begin(&work, server, FL_SQL_WRITE), fl_code_secret(&code));
    if (fl_account_work_end(&work, request)) {
        fl_set_sign_in_cookie(server, request, NULL);
        fl_http_answer_text(request, 204, NULL, FL_NO_STR);
    }
}

/* One request's way in. */
typedef struct {
    fl_server *server;
    fl_http_request *request;
    fl_account_form form;
    fl_client_address address;
    fl_code cookie;
    fl_account account;
    fl_account_work work;
} entrance;

static bool approach(entrance *self, fl_arena *arena) {
    fl_error error;
    self->address = fl_client_address_of(self->server, self->request);
    return fl_read_account_form(self->server, self->request, arena, &self->form) &&
           (fl_code_make(FL_SECRET_SIGN_IN, &self->cookie, &error) ||
            fl_refuse_for_now(self->request, &error));
}

static fl_sql *begin(entrance *self, fl_sql_mode mode) {
    return fl_account_work_begin(&self->work, self->server, mode);
}

static bool end(entrance *self) {
    return fl_account_work_end(&self->work, self->request);
}

static bool require(entrance *self, bool condition, unsigned status, const char *refusal) {
    if (!condition) {
        fl_http_fail(self->request, status, "%s", refusal);
    }
    return condition;
}

/* Ends the transaction in which the right to enter was last checked, since it may have been lost
 * while a password was hashed. */
static void enter_if(entrance *self, bool may_enter, const char *log_message) {
    if (may_enter) {
        fl_secret_add(self->work.sql, fl_code_secret(&self->cookie), self->account.id);
    }
    if (end(self) && require(self, may_enter, 409, "the account has just changed: try again")) {
        fl_log(FL_LOG_INFO, log_message, FL_LOG_TEXT("name", self->account.name),
               FL_LOG_TEXT("address", self->address.text));
        fl_set_sign_in_cookie(self->server, self->request, &self->cookie);
        answer_session(self->request, &self->account, false);
    }
}

static void refuse_as_too_many(fl_http_request *request, uint64_t seconds) {
    fl_buffer text = {0};
    fl_put_decimal(&text, seconds);
    fl_http_add_header(request, "Retry-After", fl_buffer_str(&text));
    fl_buffer_free(&text);
    fl_http_fail(request, 429, "too many wrong passwords: try again in %" PRIu64 " min",
                 (seconds + 59) / 60);
}

/* Sets the account, or else answers. */
static bool check_password(entrance *self, fl_str name, fl_str password, unsigned wrong_status) {
    /* What is typed as a name is sometimes a password, so it is not stored. */
    fl_digest name_digest = {0};
    fl_digest_of(FL_SHA256, name, &name_digest, NULL);
    fl_attempt attempt = {fl_str_of(name_digest.text), fl_str_of(self->address.text)};
    fl_sql *sql = begin(self, FL_SQL_WRITE);
    uint64_t wait = fl_attempt_begin(sql, attempt);
    self->account = fl_account_named(sql, name);
    if (!end(self)) {
        return false;
    }
    if (wait) {
        refuse_as_too_many(self->request, wait);
        return false;
    }
    if (!require(self, fl_password_matches(password, &self->account.password), wrong_status,
                 "the name or the password is wrong")) {
        return false;
    }
    fl_attempt_succeeded(begin(self, FL_SQL_WRITE), attempt);
    return end(self);
}

static bool still_has_password(fl_sql *sql, const fl_account *account) {
    fl_account current = fl_account_named(sql, fl_str_of(account->name));
    return strcmp(current.password.text, account->password.text) == 0;
}

void fl_sign_in_by_password(fl_server *server, fl_http_request *request, fl_arena *arena) {
    entrance self = {.server = server, .request = request};
    if (approach(&self, arena) && check_password(&self, self.form.name, self.form.password, 401)) {
        enter_if(&self, still_has_password(begin(&self, FL_SQL_WRITE), &self.account), "signed in");
    }
}

void fl_change_password(fl_server *server, fl_http_request *request, fl_arena *arena) {
    entrance self = {.server = server, .request = request};
    fl_account changed;
    if (!approach(&self, arena) || !find_signed_in(server, request, &changed) ||
        !require(&self, changed.id, 401, "sign in to change your password") ||
        !check_password(&self, fl_str_of(changed.name), self.form.current_password, 403) ||
        !fl_take_password(request, self.form.password, &changed)) {
        return;
    }
    fl_sql *sql = begin(&self, FL_SQL_WRITE);
    bool may_enter = still_has_password(sql, &self.account);
    if (may_enter) {
        fl_account_save_password(sql, &changed);
    }
    enter_if(&self, may_enter, "changed a password");
}

void fl_accept_welcome(fl_server *server, fl_http_request *request, fl_arena *arena) {
    entrance self = {.server = server, .request = request};
    if (!approach(&self, arena)) {
        return;
    }
    fl_code code = fl_code_of(FL_SECRET_WELCOME, self.form.code);
    self.account = fl_secret_owner(begin(&self, FL_SQL_READ), fl_code_secret(&code));
    if (!end(&self) ||
        !require(&self, self.account.id, 403,
                 "this link has been used or has expired: ask an admin for another") ||
        !fl_take_password(request, self.form.password, &self.account)) {
        return;
    }
    fl_sql *sql = begin(&self, FL_SQL_WRITE);
    bool may_enter = fl_secret_exists(sql, fl_code_secret(&code));
    if (may_enter) {
        fl_account_save_password(sql, &self.account);
    }
    enter_if(&self, may_enter, "chose a password");
}

static bool may_set_up(entrance *self) {
    fl_code code = fl_code_of(FL_SECRET_SETUP, self->form.code);
    fl_sql *sql = begin(self, FL_SQL_READ);
    bool is_first = !fl_accounts_count(sql);
    bool is_trusted = fl_secret_exists(sql, fl_code_secret(&code)) ||
                      fl_tokens_identify(self->server->tokens, self->form.code) == FL_TOKEN_ADMIN;
    return end(self) && require(self, is_first, 409, "there is an account already: sign in") &&
           require(self, is_trusted, 403,
                   "this is not the admin token, nor a set-up link of the last hour");
}

void fl_set_up_first_account(fl_server *server, fl_http_request *request, fl_arena *arena) {
    entrance self = {.server = server, .request = request, .account.is_admin = true};
    if (!approach(&self, arena) || !may_set_up(&self) ||
        !fl_take_name(request, self.form.name, &self.account) ||
        !fl_take_password(request, self.form.password, &self.account)) {
        return;
    }
    fl_sql *sql = begin(&self, FL_SQL_WRITE);
    if (!fl_accounts_count(sql)) {
        fl_account_add(sql, &self.account);
    }
    enter_if(&self, self.account.id, "made the first account");
}
