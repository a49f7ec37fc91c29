#include "server/http/reply.h"

#include <microhttpd.h>

typedef void header_visitor(void *context, fl_http_header_line line);

static void each_header(unsigned status, const fl_http_request *request, header_visitor *visit,
                        void *context) {
    /* Only the dashboard's own page, which has a policy of its own, may run as one. */
    fl_http_header_line defaults[] = {
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"},
        {"WWW-Authenticate", status == 401 ? "Bearer" : NULL},
        {"Retry-After", status == 429 || status == 503 ? "1" : NULL}};
    for (size_t i = 0; request && i < request->added_headers.count; i++) {
        fl_http_header_line added = request->added_headers.items[i];
        visit(context, added);
        for (size_t j = 0; j < FL_COUNT(defaults); j++) {
            if (strcmp(defaults[j].name, added.name) == 0) {
                defaults[j].value = NULL;
            }
        }
    }
    for (size_t i = 0; i < FL_COUNT(defaults); i++) {
        if (defaults[i].value) {
            visit(context, defaults[i]);
        }
    }
}

static void add_to_response(void *response, fl_http_header_line line) {
    MHD_add_response_header(response, line.name, line.value);
}

static void put_header(void *out, fl_http_header_line line) {
    fl_printf(out, "%s: %s\r\n", line.name, line.value);
}

/* Takes over the body or the file, unless it fails. */
static struct MHD_Response *response_of(fl_http_answer_state *answer) {
    struct MHD_Response *response =
        answer->file >= 0 ? MHD_create_response_from_fd64(answer->file_size, answer->file)
                          : MHD_create_response_from_buffer_with_free_callback(
                                answer->body.len, answer->body.data, free);
    if (response) {
        answer->body = (fl_buffer){0};
        answer->file = -1;
    }
    return response;
}

bool fl_reply_queue(fl_http_request *request) {
    fl_http_answer_state *answer = &request->answer;
    struct MHD_Response *response = response_of(answer);
    if (!response) {
        return false;
    }
    if (answer->content_type) {
        MHD_add_response_header(response, "Content-Type", answer->content_type);
    }
    each_header(answer->status, request, add_to_response, response);
    bool ok = MHD_queue_response(request->connection, answer->status, response);
    MHD_destroy_response(response);
    return ok;
}

void fl_put_last_reply(fl_buffer *out, unsigned status, const fl_http_request *request,
                       fl_str json) {
    fl_printf(out,
              "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: application/json\r\n"
              "Content-Length: %zu\r\n",
              status, MHD_get_reason_phrase_for(status), json.len);
    each_header(status, request, put_header, out);
    fl_put(out, "\r\n");
    fl_put_str(out, json);
}
