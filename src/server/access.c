#include "server/access.h"

#include "server/accounts/browser.h"
#include "server/accounts/forms.h"
#include "server/admission.h"
#include "server/http/answer.h"
#include "server/http/listener.h"
#include "server/tokens.h"

fl_openness fl_openness_of(const fl_settings *settings, bool listens_on_loopback) {
    if (strcmp(settings->symbolicator_routes, "open") == 0) {
        return FL_OPEN_TO_ALL;
    }
    bool is_local = strcmp(settings->symbolicator_routes, "auto") == 0 && listens_on_loopback &&
                    !settings->public_url;
    return is_local ? FL_OPEN_TO_THIS_MACHINE : FL_OPEN_TO_NOBODY;
}

/* A proxy or a web page can reach loopback on a stranger's behalf. Says how this one did. */
static const char *sign_of_stranger(const fl_http_request *request) {
    static const char *const proxy_headers[] = {"Forwarded", "X-Forwarded-For", "X-Real-IP"};
    for (size_t i = 0; i < FL_COUNT(proxy_headers); i++) {
        if (fl_http_header(request, proxy_headers[i]).ptr) {
            return "came through a proxy";
        }
    }
    /* A page can point its own domain at loopback, but the Host header then gives it away. */
    fl_str host = fl_http_header(request, "Host");
    if (host.len && !fl_host_is_loopback(host)) {
        return "is addressed to another host than localhost";
    }
    fl_str site = fl_http_header(request, "Sec-Fetch-Site");
    if (fl_http_header(request, "Origin").ptr || (site.ptr && !fl_str_is(site, "none"))) {
        return "was sent by a web page";
    }
    return NULL;
}

/* Why one of Symbolicator's routes needs a token for this request, or NULL. */
static const char *reason_for_token(const fl_server *server, const fl_http_request *request) {
    switch (server->openness) {
    case FL_OPEN_TO_ALL:
        return NULL;
    case FL_OPEN_TO_THIS_MACHINE:
        return sign_of_stranger(request);
    default:
        return "is to a server that others can reach";
    }
}

/* These two let the request in, or answer it. */
static void admit_token(fl_http_request *request, fl_token_kind kind) {
    if (kind == FL_TOKEN_UNKNOWN) {
        fl_http_fail(request, 401, "the token is wrong, or has been revoked");
    } else if (kind == FL_TOKEN_UPLOAD && fl_http_access(request) != FL_ACCESS_UPLOAD) {
        fl_http_fail(request, 403, "this token may only upload symbols");
    } else {
        fl_http_let_in(request);
    }
}

/* The account is read anew each time, so a removal or a new role holds at once in every process. */
static void admit_person(fl_server *server, fl_http_request *request) {
    fl_access access = fl_http_access(request);
    fl_account account;
    fl_error error;
    if (!fl_find_signed_in(server, request, &account, &error)) {
        fl_refuse_for_now(request, &error);
    } else if (!account.id) {
        fl_http_fail(request, 401, "this sign-in has ended: sign in again");
    } else if (!account.is_admin && access != FL_ACCESS_MEMBER && access != FL_ACCESS_UPLOAD) {
        fl_http_fail(request, 403, "only an admin may do this");
    } else if (fl_admit_origin(server, request)) {
        fl_http_let_in(request);
    }
}

static bool find_bearer(const fl_http_request *request, fl_str *secret) {
    fl_str header = fl_http_header(request, "Authorization");
    bool is_bearer = fl_str_eat(&header, "Bearer ");
    *secret = fl_str_trim(header);
    return is_bearer;
}

static void admit_by_registry(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_str secret;
    fl_token_kind kind;
    fl_error error;
    if (!find_bearer(request, &secret)) {
        admit_person(server, request);
    } else if (fl_tokens_identify_shared(server->tokens, secret, &kind, &error)) {
        admit_token(request, kind);
    } else {
        fl_refuse_for_now(request, &error);
    }
}

void fl_admit(fl_server *server, fl_http_request *request, fl_access access) {
    const char *reason =
        access == FL_ACCESS_SYMBOLICATOR ? reason_for_token(server, request) : NULL;
    if (access == FL_ACCESS_PUBLIC || (access == FL_ACCESS_SYMBOLICATOR && !reason)) {
        return;
    }
    fl_str secret;
    bool has_token = find_bearer(request, &secret);
    bool has_cookie = fl_sign_in_cookie(request).len != 0;
    fl_token_kind kind = has_token ? fl_tokens_identify(server->tokens, secret) : FL_TOKEN_UNKNOWN;
    if (server->admission && (has_token || has_cookie) && kind == FL_TOKEN_UNKNOWN) {
        fl_defer_admission(server, request, admit_by_registry);
    } else if (has_token) {
        admit_token(request, kind);
    } else if (has_cookie) {
        admit_person(server, request);
    } else if (reason) {
        fl_http_fail(request, 401,
                     "this request %s, so it needs `Authorization: Bearer TOKEN`, unless the "
                     "server runs with --symbolicator-routes open",
                     reason);
    } else {
        fl_http_fail(request, 401, "this request needs `Authorization: Bearer TOKEN`");
    }
}
