#include "server/accounts/part.h"

#include "server/accounts/codes.h"
#include "server/accounts/people.h"
#include "server/accounts/sign_in.h"
#include "server/inbox/handler_pool.h"
#include "server/log.h"

/* Passwords are hashed one at a time on a thread of their own, so a flood of guesses takes neither
 * much memory nor the threads of those who are signed in. */
#define HASHING(name, handler)                                                                     \
    static void name(fl_server *server, fl_http_request *request) {                                \
        fl_handler_pool_submit(server->password_pool, request, handler);                           \
    }

HASHING(sign_in, fl_sign_in_by_password)
HASHING(set_up, fl_set_up_first_account)
HASHING(accept_welcome, fl_accept_welcome)
HASHING(change_password, fl_change_password)
HASHING(add_person, fl_add_person)
FL_DEFERRED(show_session, fl_show_session)
FL_DEFERRED(sign_out, fl_sign_out)
FL_DEFERRED(list_people, fl_list_people)
FL_DEFERRED(change_role, fl_change_role)
FL_DEFERRED(remove_person, fl_remove_person)
FL_DEFERRED(renew_welcome, fl_renew_welcome)

/* Those that set the cookie must stay directly under /api/v1, which is then its path. */
static const fl_route routes[] = {
    {"GET", "/api/v1/session", FL_ACCESS_PUBLIC, .handle = show_session},
    {"POST", "/api/v1/session", FL_ACCESS_PUBLIC, FL_BODY_FORM, .handle = sign_in},
    {"DELETE", "/api/v1/session", FL_ACCESS_PUBLIC, FL_BODY_FORM, .handle = sign_out},
    {"POST", "/api/v1/setup", FL_ACCESS_PUBLIC, FL_BODY_FORM, .handle = set_up},
    {"POST", "/api/v1/welcome", FL_ACCESS_PUBLIC, FL_BODY_FORM, .handle = accept_welcome},
    {"POST", "/api/v1/password", FL_ACCESS_MEMBER, FL_BODY_FORM, .handle = change_password},
    {"GET", "/api/v1/users", FL_ACCESS_ADMIN, .handle = list_people},
    {"POST", "/api/v1/users", FL_ACCESS_ADMIN, .handle = add_person},
    {"PATCH", "/api/v1/users/{name}", FL_ACCESS_ADMIN, .handle = change_role},
    {"DELETE", "/api/v1/users/{name}", FL_ACCESS_ADMIN, .handle = remove_person},
    {"POST", "/api/v1/users/{name}/link", FL_ACCESS_ADMIN, .handle = renew_welcome},
    {0}};

static void log_setup_link(const fl_server *server, const fl_code *code) {
    const char *url = server->settings.public_url;
    fl_buffer link = {0};
    fl_printf(&link, "%s%s/#/setup/%s", url ? "" : "http://", url ? url : server->address,
              code->text);
    fl_log(FL_LOG_INFO, "to make the first account, open this within an hour",
           FL_LOG_STR("link", fl_buffer_str(&link)));
    fl_buffer_free(&link);
}

static bool offer_setup(const fl_server *server, fl_error *error) {
    fl_code code;
    if (!fl_code_make(FL_SECRET_SETUP, &code, error)) {
        return false;
    }
    fl_sql *sql = fl_sql_begin(server->inbox->registry, FL_SQL_WRITE, error);
    bool is_needed = !fl_accounts_count(sql);
    if (is_needed) {
        fl_secret_add(sql, fl_code_secret(&code), 0);
    }
    bool ok = fl_sql_end(sql, error);
    if (ok && is_needed) {
        log_setup_link(server, &code);
    }
    return ok;
}

static bool start(fl_server *server, fl_error *error) {
    /* A full disk must not keep the server from starting, and the admin token serves as well. */
    if (!offer_setup(server, error)) {
        fl_log(FL_LOG_WARN, "cannot make a set-up link", FL_LOG_TEXT("cause", error->message));
    }
    server->password_pool = fl_handler_pool_start(server, 1, error);
    return server->password_pool != NULL;
}

static void stop(fl_server *server) {
    fl_handler_pool_destroy(server->password_pool);
}

const fl_server_part fl_accounts_part = {.routes = routes, .start = start, .stop = stop};
