/* What the server reads in a request once libmicrohttpd has split it. The parts are the path and
 * lines of `NAME=VALUE`, which serve as headers and as the query, and then the body. */
#include "server/accounts/browser.h"
#include "server/dashboard/parameters.h"
#include "server/http/exchange.h"
#include "server/http/listener.h"
#include "server/http/router.h"
#include "server/ingest/dsn_key.h"
#include "server/ingest/encoding.h"
#include "support/checks.h"
#include "support/parts.h"
#include "support/target.h"

#include <microhttpd.h>
#include <netinet/in.h>

enum { BODY_LIMIT = 256 << 10 };

static struct sockaddr_in peer = {.sin_family = AF_INET};

struct MHD_Connection {
    fl_str lines;
};

// NOLINTBEGIN(*-identifier-naming,*-inconsistent-declaration-parameter-name)
int MHD_get_connection_values_n(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                                MHD_KeyValueIteratorN visit, void *context) {
    int count = 0;
    for (fl_str rest = connection->lines; rest.len; count++) {
        fl_str value = fl_str_next_part(&rest, '\n');
        fl_str name = fl_str_next_part(&value, '=');
        visit(context, kind, name.ptr, name.len, value.ptr, value.len);
    }
    return count;
}

enum MHD_Result MHD_lookup_connection_value_n(struct MHD_Connection *connection,
                                              enum MHD_ValueKind kind, const char *name,
                                              size_t name_size, const char **text, size_t *size) {
    (void)kind;
    for (fl_str rest = connection->lines; rest.len;) {
        fl_str value = fl_str_next_part(&rest, '\n');
        if (fl_str_eq(fl_str_next_part(&value, '='), (fl_str){name, name_size})) {
            *text = value.ptr;
            *size = value.len;
            return MHD_YES;
        }
    }
    return MHD_NO;
}

const union MHD_ConnectionInfo *MHD_get_connection_info(struct MHD_Connection *connection,
                                                        enum MHD_ConnectionInfoType type, ...) {
    (void)connection, (void)type;
    static const union MHD_ConnectionInfo info = {.client_addr = (struct sockaddr *)&peer};
    return &info;
}

void MHD_resume_connection(struct MHD_Connection *connection) {
    (void)connection;
    abort();
}
// NOLINTEND(*-identifier-naming,*-inconsistent-declaration-parameter-name)

static void check_refusal(fl_http_request *request, bool ok) {
    assert(ok ? !request->answer.status : request->answer.status / 100 == 4);
    fuzz_check_json_lines(fl_buffer_str(&request->answer.body));
    fl_buffer_free(&request->answer.body);
    request->answer.status = 0;
}

static void route(const fl_http_request *request) {
    static const fl_route known[] = {{.method = "POST", .path = "/api/{project}/envelope/"},
                                     {.method = "GET", .path = "/proxy/{project}/{path...}"}};
    fl_routes routes = {.items = (const fl_route *[]){known, known + 1}, .count = FL_COUNT(known)};
    fl_str path = fl_http_path(request);
    size_t found = fl_routes_find(&routes, request->method, path);
    fl_buffer methods = {0};
    fl_routes_put_methods(&routes, path, &methods);
    assert(found == routes.count ||
           (methods.len && fl_route_segment(&known[found], path, "project").len));
    fl_buffer_free(&methods);
}

static void read_headers(fl_http_request *request) {
    static const fl_server server = {.settings.public_url = "https://crashes.example"};
    fuzz_touch(fl_key_of_request(request));
    fuzz_touch(fl_key_of_dsn(fl_http_header(request, "dsn")));
    fl_host_is_loopback(fl_http_header(request, "Host"));
    assert(fl_client_address_of(&server, request).text[0]);
    check_refusal(request, fl_admit_origin(&server, request));
}

static void read_query(const fl_http_request *request, fl_arena *arena) {
    fl_error error = {{0}};
    fuzz_check_outcome(fl_read_event_filter(request, arena, &(fl_event_filter){0}, &error) &&
                           fl_read_event_page(request, &(fl_event_page){0}, &error),
                       &error);
}

static void decode(fl_http_request *request) {
    fl_buffer storage = {0};
    fl_buffer file_storage = {0};
    fl_str body;
    check_refusal(request, fl_decode_body(request, BODY_LIMIT, &storage, &body) &&
                               fl_decode_file(request, BODY_LIMIT, &file_storage, &body));
    fuzz_touch(body);
    assert(storage.len <= BODY_LIMIT && file_storage.len <= BODY_LIMIT);
    fl_buffer_free(&storage);
    fl_buffer_free(&file_storage);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    struct MHD_Connection connection = {fl_bytes_as_str(fuzz_next_part(&input, &arena))};
    fl_http_request request = {
        .connection = &connection,
        .method = input.len ? "POST" : "GET",
        .path = fl_arena_str(&arena, fl_str_next_part(&connection.lines, '\n')).ptr,
        .body.gathered = {.data = (char *)input.ptr, .len = input.len}};
    route(&request);
    read_headers(&request);
    read_query(&request, &arena);
    decode(&request);
    fl_arena_free(&arena);
}
