#include "server/accounts/people.h"

#include "base/json_writer.h"
#include "io/http_client.h"
#include "server/accounts/browser.h"
#include "server/accounts/forms.h"
#include "server/http/answer.h"
#include "server/log.h"

static void put_person(void *out, const fl_account *account) {
    fl_json_open_account(out, NULL, account);
    fl_json_close(out, '}');
}

void fl_list_people(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_buffer body = {0};
    fl_json_open(&body, NULL, '{');
    fl_json_open(&body, "users", '[');
    fl_account_work work;
    fl_accounts_each(fl_account_work_begin(&work, server, FL_SQL_READ), put_person, &body);
    fl_json_close(&body, ']');
    if (fl_account_work_end(&work, request)) {
        fl_answer_privately(request, 200, &body);
    }
    fl_buffer_free(&body);
}

/* `welcome` may be NULL. It follows a #, so that no proxy logs it. */
static void answer_person(fl_server *server, fl_http_request *request, unsigned status,
                          const fl_account *account, const fl_code *welcome) {
    fl_buffer body = {0};
    fl_json_open_account(&body, NULL, account);
    if (welcome) {
        fl_buffer link = {0};
        fl_put_server_url(&link, server, request);
        fl_printf(&link, "/#/welcome/%s?name=", welcome->text);
        fl_put_url_encoded(&link, fl_str_of(account->name), "@");
        fl_json_put_text(&body, "link", fl_buffer_str(&link));
        body.failed |= link.failed;
        fl_buffer_free(&link);
    }
    fl_answer_privately(request, status, &body);
}

static bool make_welcome(fl_http_request *request, fl_code *welcome) {
    fl_error error;
    return fl_code_make(FL_SECRET_WELCOME, welcome, &error) || fl_refuse_for_now(request, &error);
}

static void log_change(const char *message, const fl_account *account) {
    fl_log(FL_LOG_INFO, message, FL_LOG_TEXT("name", account->name),
           FL_LOG_TEXT("role", fl_account_role(account)));
}

void fl_add_person(fl_server *server, fl_http_request *request, fl_arena *arena) {
    fl_account_form form;
    fl_account account = {0};
    fl_code welcome;
    if (!fl_read_account_form(server, request, arena, &form) ||
        !fl_take_name(request, form.name, &account) ||
        !fl_take_role(request, fl_str_or(form.role, FL_STR("member")), &account) ||
        !(form.password.len ? fl_take_password(request, form.password, &account)
                            : make_welcome(request, &welcome))) {
        return;
    }
    fl_account_work work;
    fl_sql *sql = fl_account_work_begin(&work, server, FL_SQL_WRITE);
    bool has_room = fl_accounts_count(sql) < FL_MAX_ACCOUNTS;
    if (has_room) {
        fl_account_add(sql, &account);
    }
    if (account.id && !form.password.len) {
        fl_secret_add(sql, fl_code_secret(&welcome), account.id);
    }
    if (!fl_account_work_end(&work, request)) {
        return;
    }
    if (!has_room) {
        fl_http_fail(request, 409, "there are %d accounts already: remove some", FL_MAX_ACCOUNTS);
    } else if (!account.id) {
        fl_http_fail(request, 409, "%s has an account already", account.name);
    } else {
        log_change("added an account", &account);
        answer_person(server, request, 201, &account, form.password.len ? NULL : &welcome);
    }
}

/* A transaction on the account that the address names. */
typedef struct {
    fl_account_work work;
    fl_account account;
    bool is_refused;
} change;

typedef enum { ANYONE, OTHERS_ONLY } whom;

/* Whether to make the change, which must be ended either way. Since no admin can remove or demote
 * themselves, the dashboard always leaves one. */
static bool begin_change(change *self, fl_server *server, fl_http_request *request, fl_arena *arena,
                         whom allowed) {
    fl_sql *sql = fl_account_work_begin(&self->work, server, FL_SQL_WRITE);
    fl_code cookie = fl_code_of(FL_SECRET_SIGN_IN, fl_sign_in_cookie(request));
    self->account =
        fl_account_named(sql, fl_plain_account_name(arena, fl_http_segment(request, "name")));
    self->is_refused = allowed == OTHERS_ONLY &&
                       fl_secret_owner(sql, fl_code_secret(&cookie)).id == self->account.id;
    return self->account.id && !self->is_refused;
}

static bool end_change(change *self, fl_http_request *request, const char *log_message) {
    if (!fl_account_work_end(&self->work, request)) {
        return false;
    }
    if (!self->account.id) {
        fl_http_fail(request, 404, "nobody has this name");
        return false;
    }
    if (self->is_refused) {
        fl_http_fail(request, 409, "only another admin can do this to your account");
        return false;
    }
    log_change(log_message, &self->account);
    return true;
}

void fl_change_role(fl_server *server, fl_http_request *request, fl_arena *arena) {
    fl_account_form form;
    fl_account wanted = {0};
    if (!fl_read_account_form(server, request, arena, &form) ||
        !fl_take_role(request, form.role, &wanted)) {
        return;
    }
    change self;
    if (begin_change(&self, server, request, arena, OTHERS_ONLY)) {
        self.account.is_admin = wanted.is_admin;
        fl_account_save_role(self.work.sql, &self.account);
    }
    if (end_change(&self, request, "changed a role")) {
        answer_person(server, request, 200, &self.account, NULL);
    }
}

void fl_remove_person(fl_server *server, fl_http_request *request, fl_arena *arena) {
    change self;
    if (begin_change(&self, server, request, arena, OTHERS_ONLY)) {
        fl_account_remove(self.work.sql, &self.account);
    }
    if (end_change(&self, request, "removed an account")) {
        fl_http_answer_text(request, 204, NULL, FL_NO_STR);
    }
}

void fl_renew_welcome(fl_server *server, fl_http_request *request, fl_arena *arena) {
    fl_code welcome;
    if (!make_welcome(request, &welcome)) {
        return;
    }
    change self;
    if (begin_change(&self, server, request, arena, ANYONE)) {
        fl_secret_add(self.work.sql, fl_code_secret(&welcome), self.account.id);
    }
    if (end_change(&self, request, "made a link to choose a password")) {
        answer_person(server, request, 200, &self.account, &welcome);
    }
}
