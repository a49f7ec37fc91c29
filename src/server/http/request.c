#include "server/http/request.h"

#include "server/http/exchange.h"
#include "server/http/router.h"

#include <microhttpd.h>

fl_str fl_http_path(const fl_http_request *request) {
    return fl_str_of(request->path);
}

fl_str fl_http_segment(const fl_http_request *request, const char *name) {
    return fl_route_segment(request->route, fl_http_path(request), name);
}

static fl_str value_of(const fl_http_request *request, enum MHD_ValueKind kind, const char *name) {
    fl_str value = {0};
    bool is_there = MHD_lookup_connection_value_n(request->connection, kind, name, strlen(name),
                                                  &value.ptr, &value.len);
    return is_there ? fl_str_or(value, FL_NO_STR) : (fl_str){0};
}

fl_str fl_http_query(const fl_http_request *request, const char *name) {
    return value_of(request, MHD_GET_ARGUMENT_KIND, name);
}

fl_str fl_http_header(const fl_http_request *request, const char *name) {
    return value_of(request, MHD_HEADER_KIND, name);
}

fl_str fl_http_cookie(const fl_http_request *request, const char *name) {
    return value_of(request, MHD_COOKIE_KIND, name);
}

const struct sockaddr *fl_http_peer(const fl_http_request *request) {
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
        ->client_addr;
}

typedef struct {
    const char *name;
    fl_http_value_visitor *visit;
    void *context;
} query_walk;

static enum MHD_Result visit_if_named(void *context, enum MHD_ValueKind kind, const char *key,
                                      size_t key_size, const char *value, size_t value_size) {
    (void)kind;
    const query_walk *walk = context;
    if (fl_str_is((fl_str){key, key_size}, walk->name)) {
        walk->visit(walk->context, fl_str_or((fl_str){value, value_size}, FL_NO_STR));
    }
    return MHD_YES;
}

void fl_http_each_query(const fl_http_request *request, const char *name,
                        fl_http_value_visitor *visit, void *context) {
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, visit_if_named,
                                &(query_walk){name, visit, context});
}

fl_access fl_http_access(const fl_http_request *request) {
    return request->route->access;
}

bool fl_http_is_head(const fl_http_request *request) {
    return strcmp(request->method, "HEAD") == 0;
}

bool fl_http_only_reads(const fl_http_request *request) {
    return strcmp(request->method, "GET") == 0 || fl_http_is_head(request);
}

bool fl_http_is_multipart(const fl_http_request *request) {
    return fl_str_istarts(fl_http_header(request, "Content-Type"), "multipart/form-data");
}

fl_str fl_http_body(const fl_http_request *request) {
    return fl_buffer_str(&request->body.gathered);
}

fl_str fl_http_part(const fl_http_request *request, const char *name) {
    fl_str rest = fl_http_body(request);
    for (size_t i = request->body.parts.count; i--;) {
        const fl_gathered_part *part = &request->body.parts.items[i];
        if (fl_str_is(part->name, name)) {
            return fl_str_drop(rest, part->start);
        }
        rest = fl_str_take(rest, part->start);
    }
    return (fl_str){0};
}

fl_buffer fl_http_take_body(fl_http_request *request) {
    fl_buffer body = request->body.gathered;
    request->body.gathered = (fl_buffer){0};
    return body;
}

void fl_http_set_state(fl_http_request *request, void *state) {
    request->stream_state = state;
}

void *fl_http_state(const fl_http_request *request) {
    return request->stream_state;
}

void fl_http_limit_body(fl_http_request *request, uint64_t limit) {
    request->body.limit = fl_min(request->body.limit, limit);
}
