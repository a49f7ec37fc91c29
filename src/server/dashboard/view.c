#include "server/dashboard/view.h"

#include "base/json_writer.h"
#include "server/dashboard/parameters.h"
#include "server/http/answer.h"
#include "triage/registry/projects.h"

#include <ctype.h>

bool fl_parse_row_id(fl_str text, uint64_t *id) {
    return fl_str_eat_decimal(&text, id) && !text.len && *id && *id <= INT64_MAX;
}

void *fl_view_alloc(fl_view *view, size_t count, size_t item_size) {
    void *items = fl_arena_zeroed(view->arena, fl_max(count, 1), item_size);
    if (!items) {
        fl_fail_memory(view->error);
    }
    return items;
}

static bool find_project(fl_view *view) {
    uint64_t *id = &view->filter.project;
    bool exists = false;
    if (fl_parse_row_id(fl_http_segment(view->request, "project"), id) &&
        !fl_registry_has_project(view->registry, *id, &exists, view->error)) {
        return false;
    }
    return exists || fl_view_lacks(view, "project");
}

static bool read_filter(fl_view *view) {
    return fl_read_event_filter(view->request, view->arena, &view->filter, view->error) ||
           fl_view_refuse(view, 400);
}

static bool is_plain_in_name(char c) {
    return isalnum((unsigned char)c) || c == '.' || c == '-' || c == '_';
}

/* RFC 6266: a plain name for every client, and the exact one for those that read it. */
static void put_disposition(fl_buffer *out, fl_str name) {
    fl_put(out, "attachment; filename=\"");
    for (size_t i = 0; i < name.len; i++) {
        fl_put_char(out, (char)(is_plain_in_name(name.ptr[i]) ? name.ptr[i] : '_'));
    }
    fl_put(out, "\"; filename*=UTF-8''");
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (is_plain_in_name(c)) {
            fl_put_char(out, c);
        } else {
            fl_printf(out, "%%%02X", c == '/' || c == '\\' ? '_' : (unsigned char)c);
        }
    }
}

void fl_view_make_download(fl_view *view, const char *content_type, fl_str name) {
    fl_buffer disposition = {0};
    put_disposition(&disposition, name);
    fl_http_add_header(view->request, "Content-Disposition", fl_buffer_str(&disposition));
    fl_buffer_free(&disposition);
    view->download_type = content_type;
}

void fl_answer_view(fl_server *server, fl_http_request *request, fl_arena *arena,
                    fl_view_writer *write) {
    fl_buffer out = {0};
    fl_error error;
    bool is_remote = server->settings.clickhouse.url || server->settings.postgres.url;
    fl_view view = {.server = server,
                    .request = request,
                    .arena = arena,
                    .events = server->inbox->events,
                    .registry = server->inbox->registry,
                    .out = &out,
                    .error = &error,
                    .failure_status = is_remote ? 503 : 500};
    fl_http_add_header(request, "Cache-Control", FL_STR("no-store"));
    fl_json_open(&out, NULL, '{');
    if (!find_project(&view) || !read_filter(&view) || !write(&view)) {
        fl_buffer_free(&out);
        fl_http_fail(request, view.failure_status, "%s", error.message);
    } else if (view.download_type) {
        fl_http_answer(request, 200, view.download_type, &out);
    } else {
        fl_json_close(&out, '}');
        fl_json_end_line(&out);
        fl_http_answer_json(request, 200, &out);
    }
}
