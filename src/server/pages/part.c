#include "server/pages/part.h"

#include "server/http/answer.h"

typedef struct {
    const char *name, *entity_tag;
    const unsigned char *data;
    size_t size;
} web_file;

static const web_file files[] = {
#include "web_files.inc" /* from cmake/EmbedWeb.cmake */
    {0}};

/* Trusted types make the browser refuse to parse any string as markup. */
static const char page_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

static const char *content_type_of(fl_str name) {
    static const struct {
        const char *suffix, *type;
    } types[] = {{".html", "text/html; charset=utf-8"},
                 {".js", "text/javascript; charset=utf-8"},
                 {".css", "text/css; charset=utf-8"},
                 {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < FL_COUNT(types); i++) {
        if (fl_str_ends(name, types[i].suffix)) {
            return types[i].type;
        }
    }
    return "application/octet-stream";
}

static void send_file(fl_http_request *request, fl_str name) {
    const web_file *file = files;
    while (file->name && !fl_str_is(name, file->name)) {
        file++;
    }
    if (!file->name) {
        fl_http_fail(request, 404, "there is nothing at this address");
        return;
    }
    fl_http_add_header(request, "ETag", fl_str_of(file->entity_tag));
    fl_http_add_header(request, "Cache-Control", FL_STR("no-cache"));
    fl_http_add_header(request, "Content-Security-Policy", fl_str_of(page_policy));
    fl_http_add_header(request, "Referrer-Policy", FL_STR("same-origin"));
    bool is_current =
        fl_str_find(fl_http_header(request, "If-None-Match"), file->entity_tag) != FL_NOT_FOUND;
    /* With a 304 only the body's length is sent. */
    fl_http_answer_text(request, is_current ? 304 : 200, content_type_of(name),
                        (fl_str){(const char *)file->data, file->size});
}

static void send_page(fl_server *server, fl_http_request *request) {
    (void)server;
    send_file(request, FL_STR("index.html"));
}

static void send_named_file(fl_server *server, fl_http_request *request) {
    (void)server;
    send_file(request, fl_http_segment(request, "file"));
}

static const fl_route routes[] = {
    {"GET", "/", FL_ACCESS_PUBLIC, .handle = send_page},
    {"GET", "/web/{file...}", FL_ACCESS_PUBLIC, .handle = send_named_file},
    {0}};

const fl_server_part fl_pages_part = {.routes = routes};
