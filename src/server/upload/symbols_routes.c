#include "server/upload/symbols_routes.h"

#include "base/json_writer.h"
#include "index/debug_id.h"
#include "io/json_values.h"
#include "server/http/answer.h"
#include "server/http/json_body.h"
#include "server/shared/mirror.h"
#include "server/symbolicator/state.h"
#include "server/upload/spool.h"
#include "server/upload/storing.h"
#include "server/upload/tasks.h"

static void put_array(fl_buffer *out, const char *key, const fl_buffer *items) {
    fl_json_open(out, key, '[');
    fl_put_str(out, fl_buffer_str(items));
    fl_json_close(out, ']');
    out->failed |= items->failed;
}

static void answer_object(fl_http_request *request, unsigned status, fl_buffer *out) {
    fl_json_close(out, '}');
    fl_json_end_line(out);
    fl_http_answer_json(request, status, out);
}

static void store_and_answer(fl_uploads *uploads, fl_http_request *request) {
    fl_spool *spool = fl_http_state(request);
    fl_batch_result result = fl_store_batch(uploads, &spool->batch);
    fl_upload_batch_discard(&spool->batch);
    if (fl_batch_is_put_off(result.end)) {
        fl_http_fail(request, result.end == FL_BATCH_LACKS_ROOM ? 507 : 503,
                     "the upload was not stored: %s", result.first_error.message);
    } else {
        fl_buffer out = {0};
        fl_json_open(&out, NULL, '{');
        fl_json_put_text(&out, "detail", fl_str_of(result.first_error.message));
        put_array(&out, "symbols", &result.symbols);
        put_array(&out, "errors", &result.errors);
        answer_object(request, result.end == FL_BATCH_STORED ? 200 : 422, &out);
    }
    fl_batch_result_free(&result);
}

void fl_begin_symbols_upload(fl_server *server, fl_http_request *request) {
    fl_spool_begin(server, request, 429);
}

void fl_handle_symbols_upload(fl_server *server, fl_http_request *request) {
    const fl_spool *spool = fl_http_state(request);
    if (spool->batch.paths.count) {
        fl_upload_task_start(server->uploads, request, store_and_answer);
    } else {
        fl_http_fail(request, 400, "no part of the form is a file");
    }
}

static bool read_id(fl_str text, fl_uuid *id) {
    bool has_uuid = fl_uuid_eat(&text, id);
    if (fl_str_starts(text, "-")) {
        fl_eat_age(&text);
    }
    return has_uuid && !text.len;
}

static bool look_up(const fl_server *server, fl_json ids, fl_buffer *held, fl_buffer *missing) {
    size_t count = 0;
    FL_JSON_EACH (item, ids) {
        fl_uuid id;
        if (++count > FL_MAX_HOLDINGS_AT_ONCE || !read_id(fl_json_text(item.value), &id)) {
            return false;
        }
        fl_holding holding = fl_server_holding(server, id);
        if (holding.has_any_file) {
            fl_put_holding_json(held, &holding);
        } else {
            fl_json_put_word(missing, NULL, fl_uuid_format(id, FL_UUID_DASHED).text);
        }
    }
    return fl_json_type_of(ids) == FL_JSON_ARRAY;
}

static void query(fl_uploads *uploads, fl_http_request *request) {
    fl_open_files_catch_up(&uploads->server->symbolication->files);
    fl_json root;
    fl_json_document *document = fl_http_json_body(request, &root);
    if (!document) {
        return;
    }
    fl_buffer held = {0};
    fl_buffer missing = {0};
    if (!look_up(uploads->server, fl_json_get(root, "debug_ids"), &held, &missing)) {
        fl_http_fail(request, 422, "debug_ids must be a list of up to %d UUIDs",
                     FL_MAX_HOLDINGS_AT_ONCE);
    } else {
        fl_buffer out = {0};
        fl_json_open(&out, NULL, '{');
        put_array(&out, "symbols", &held);
        put_array(&out, "missing", &missing);
        answer_object(request, 200, &out);
    }
    fl_buffer_free(&held);
    fl_buffer_free(&missing);
    fl_json_destroy(document);
}

void fl_handle_symbols_query(fl_server *server, fl_http_request *request) {
    fl_upload_task_start(server->uploads, request, query);
}

typedef struct {
    const fl_server *server;
    fl_uuid after;
    uint64_t room;
    bool has_more;
    fl_buffer items;
} page;

static bool add_to_page(void *context, const char *folder) {
    page *p = context;
    fl_uuid id = fl_store_id_of_folder(folder);
    if (memcmp(id.bytes, p->after.bytes, sizeof id.bytes) <= 0) {
        return true;
    }
    p->has_more = !p->room;
    fl_holding holding = p->room ? fl_server_holding(p->server, id) : (fl_holding){0};
    if (holding.has_any_file) {
        fl_put_holding_json(&p->items, &holding);
        p->after = id;
        p->room--;
    }
    return !p->has_more;
}

static void list(fl_uploads *uploads, fl_http_request *request) {
    fl_open_files_catch_up(&uploads->server->symbolication->files);
    page p = {.server = uploads->server, .room = FL_MAX_HOLDINGS_AT_ONCE};
    fl_str after = fl_http_query(request, "after");
    fl_str limit = fl_http_query(request, "limit");
    fl_error error;
    if ((after.len && !read_id(after, &p.after)) ||
        (limit.len && !fl_str_to_number(limit, &p.room)) || !p.room ||
        p.room > FL_MAX_HOLDINGS_AT_ONCE) {
        fl_http_fail(request, 400, "after must be a UUID, and limit a number from 1 to %d",
                     FL_MAX_HOLDINGS_AT_ONCE);
    } else if (!fl_store_visit(p.server->settings.store, add_to_page, &p, &error)) {
        fl_http_fail(request, 500, "%s", error.message);
    } else {
        fl_buffer out = {0};
        fl_json_open(&out, NULL, '{');
        put_array(&out, "symbols", &p.items);
        if (p.has_more) {
            fl_json_put_word(&out, "next", fl_uuid_format(p.after, FL_UUID_DASHED).text);
        }
        answer_object(request, 200, &out);
    }
    fl_buffer_free(&p.items);
}

void fl_handle_symbols_list(fl_server *server, fl_http_request *request) {
    fl_upload_task_start(server->uploads, request, list);
}
