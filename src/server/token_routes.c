#include "server/token_routes.h"

#include "io/json_values.h"
#include "io/text.h"
#include "server/http/answer.h"
#include "server/tokens.h"

static void list(fl_server *server, fl_http_request *request) {
    fl_buffer body = {0};
    fl_tokens_put_list(server->tokens, &body);
    fl_http_answer_json(request, 200, &body);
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
        fl_http_fail(request, outcome == FL_TOKENS_REFUSED ? 409 : 500, "%s", error.message);
    }
}

static void create(fl_server *server, fl_http_request *request) {
    fl_str text = fl_http_body(request);
    fl_json root;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(text.ptr, text.len, &root, &cause);
    if (!document) {
        fl_http_fail(request, 400, "the body is not JSON: %s", cause);
        return;
    }
    create_named(server, request, fl_str_trim(fl_json_text_at(root, "name")));
    fl_json_destroy(document);
}

static void revoke_one(fl_server *server, fl_http_request *request) {
    fl_error error;
    fl_tokens_outcome outcome =
        fl_tokens_revoke(server->tokens, fl_http_segment(request, "id"), &error);
    if (outcome == FL_TOKENS_CHANGED) {
        fl_http_answer_text(request, 204, NULL, FL_NO_STR);
    } else {
        fl_http_fail(request, outcome == FL_TOKENS_REFUSED ? 404 : 500, "%s", error.message);
    }
}

static const fl_route routes[] = {
    {"GET", "/api/v1/tokens", FL_ACCESS_ADMIN, .handle = list},
    {"POST", "/api/v1/tokens", FL_ACCESS_ADMIN, .handle = create},
    {"DELETE", "/api/v1/tokens/{id}", FL_ACCESS_ADMIN, .handle = revoke_one},
    {0}};

const fl_server_part fl_token_part = {.routes = routes};
