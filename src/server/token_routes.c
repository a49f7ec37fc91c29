#include "server/token_routes.h"

#include "io/json_values.h"
#include "io/text.h"
#include "server/http/answer.h"
#include "server/http/json_body.h"
#include "server/inbox/inbox.h"
#include "server/tokens.h"

/* A registry that is away may come back. */
static unsigned status_of_failure(const fl_server *server) {
    return server->settings.postgres.url ? 503 : 500;
}

static void list(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_buffer body = {0};
    fl_error error;
    if (fl_tokens_put_list(server->tokens, &body, &error)) {
        fl_http_answer_json(request, 200, &body);
    } else {
        fl_buffer_free(&body);
        fl_http_fail(request, status_of_failure(server), "%s", error.message);
    }
}

static void create_named(fl_server *server, fl_http_request *request, fl_str name) {
    if (!fl_is_one_line(name, FL_MAX_TOKEN_NAME)) {
        fl_http_fail(request, 422, "a token needs a \"name\": one line of at most %d bytes",
                     FL_MAX_TOKEN_NAME);
        return;
    }
    fl_buffer body = {0};
    fl_error error;
    fl_tokens_outcome outcome = fl_tokens_add(server->tokens, name, &body, &error);
    if (outcome == FL_TOKENS_CHANGED) {
        fl_http_answer_json(request, 201, &body);
    } else {
        fl_http_fail(request, outcome == FL_TOKENS_REFUSED ? 409 : status_of_failure(server), "%s",
                     error.message);
    }
}

static void create(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_json root;
    fl_json_document *document = fl_http_json_body(request, &root);
    if (!document) {
        return;
    }
    create_named(server, request, fl_str_trim(fl_json_text_at(root, "name")));
    fl_json_destroy(document);
}

static void revoke_one(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_error error;
    fl_tokens_outcome outcome =
        fl_tokens_revoke(server->tokens, fl_http_segment(request, "id"), &error);
    if (outcome == FL_TOKENS_CHANGED) {
        fl_http_answer_text(request, 204, NULL, FL_NO_STR);
    } else {
        fl_http_fail(request, outcome == FL_TOKENS_REFUSED ? 404 : status_of_failure(server), "%s",
                     error.message);
    }
}

FL_DEFERRED(get_tokens, list)
FL_DEFERRED(post_token, create)
FL_DEFERRED(delete_token, revoke_one)

static const fl_route routes[] = {
    {"GET", "/api/v1/tokens", FL_ACCESS_ADMIN, .handle = get_tokens},
    {"POST", "/api/v1/tokens", FL_ACCESS_ADMIN, .handle = post_token},
    {"DELETE", "/api/v1/tokens/{id}", FL_ACCESS_ADMIN, .handle = delete_token},
    {0}};

const fl_server_part fl_token_part = {.routes = routes};
