#include "server/ingest/report_route.h"

#include "base/json_writer.h"
#include "io/archive_reader.h"
#include "report/read/read.h"
#include "report/read/report_files.h"
#include "server/http/answer.h"
#include "server/ingest/delivery.h"
#include "server/ingest/encoding.h"
#include "triage/intake/split.h"
#include "triage/packing.h"
#include "triage/registry/projects.h"

enum { MAX_REPORTS = 10000, MAX_NAME_LENGTH = 255 };

typedef struct {
    uint64_t project;
    fl_str name; /* of the file in hand */
    fl_delivery delivery;
    unsigned refusal; /* the status for `error` */
    fl_error error;
} upload;

static bool add_piece(void *context, const fl_report_piece *piece, fl_error *error) {
    upload *u = context;
    if (u->delivery.parcels.count == MAX_REPORTS) {
        u->refusal = 413;
        return fl_fail(error, "holds more reports than the limit of %d", MAX_REPORTS);
    }
    fl_message message = {.kind = FL_MESSAGE_REPORT,
                          .project = u->project,
                          .id = piece->id,
                          .name = fl_str_take(u->name, MAX_NAME_LENGTH)};
    fl_delivery_add(&u->delivery, message, piece->contents);
    fl_buffer *answer = &u->delivery.answer;
    fl_json_open(answer, NULL, '{');
    fl_json_put_word(answer, "id", fl_uuid_format(piece->id, FL_UUID_PLAIN).text);
    fl_json_put_text(answer, "name", message.name);
    fl_json_put_text(answer, "failure", fl_str_of(piece->failure));
    fl_json_close(answer, '}');
    return true;
}

static bool refuse_piece(void *context, const fl_report_piece *piece, fl_error *error) {
    (void)context;
    return fl_fail(error, "%s", piece->failure);
}

static bool is_meant_as_report(fl_str name, fl_str contents) {
    return fl_has_report_suffix(name) || !fl_is_foreign_to_reports(contents);
}

static bool add_file(upload *u, fl_str name, fl_str contents) {
    u->name = name;
    return fl_split_reports(contents, add_piece, u, &u->error);
}

static bool add_member(upload *u, const fl_report_file *file) {
    if (file->problem) {
        u->refusal = 400;
        return fl_fail(&u->error, "%s", file->problem);
    }
    if (!file->path) {
        return true;
    }
    fl_str path = fl_str_of(file->path);
    fl_buffer unpacked = {0};
    bool ok = fl_put_unpacked(&unpacked, fl_str_as_bytes(file->contents), &u->error);
    fl_str contents = fl_buffer_str(&unpacked);
    ok = ok && (!is_meant_as_report(path, contents) || add_file(u, path, contents));
    fl_buffer_free(&unpacked);
    return ok;
}

static bool add_zip(upload *u, const char *name, fl_str contents, uint64_t limit) {
    fl_report_files files = {.put_packed = fl_put_packed};
    fl_report_files_add_zip(&files, name, fl_str_as_bytes(contents), limit);
    bool ok = !files.is_out_of_memory || fl_fail_memory(&u->error);
    for (size_t i = 0; ok && i < files.list.count; i++) {
        ok = add_member(u, &files.list.items[i]);
    }
    fl_report_files_free(&files);
    if (ok && !u->delivery.parcels.count) {
        u->refusal = 400;
        return fl_fail(&u->error, "%s: holds no crash report", name);
    }
    return ok;
}

static bool add_body(upload *u, const char *name, fl_str body, uint64_t limit) {
    if (fl_zip_has_magic(fl_str_as_bytes(body))) {
        return add_zip(u, name, body, limit);
    }
    if (!is_meant_as_report(fl_str_of(name), body)) {
        u->refusal = 400;
        return fl_split_reports(body, refuse_piece, NULL, &u->error) || fl_fail_in(&u->error, name);
    }
    return add_file(u, fl_str_of(name), body) || fl_fail_in(&u->error, name);
}

/* Gives 0 when it has answered. */
static uint64_t project_of(fl_server *server, fl_http_request *request) {
    uint64_t project = 0;
    bool exists = false;
    fl_error error;
    if (fl_str_to_number(fl_http_segment(request, "project"), &project) && project <= INT64_MAX &&
        !fl_registry_has_project(server->inbox->registry, project, &exists, &error)) {
        fl_http_fail(request, 503, "%s", error.message);
    } else if (!exists) {
        fl_http_fail(request, 404, "there is no such project");
    }
    return exists ? project : 0;
}

static void enqueue(fl_server *server, fl_http_request *request, upload *u, fl_str body) {
    fl_buffer name = {0};
    fl_str given = fl_str_take(fl_http_query(request, "name"), MAX_NAME_LENGTH);
    fl_put_printable(&name, given.len ? given : FL_STR("report"));
    fl_buffer *answer = &u->delivery.answer;
    fl_json_open(answer, NULL, '{');
    fl_json_open(answer, "events", '[');
    if (add_body(u, fl_buffer_cstring(&name), body, server->settings.crash_file_body_max_bytes)) {
        fl_json_close(answer, ']');
        fl_json_close(answer, '}');
        fl_json_end_line(answer);
        fl_delivery_send(&u->delivery, server->inbox->queue, request);
    } else {
        fl_delivery_free(&u->delivery);
        fl_http_fail(request, u->refusal, "%s", u->error.message);
    }
    fl_buffer_free(&name);
}

void fl_accept_reports(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    upload u = {.project = project_of(server, request), .refusal = 503};
    fl_buffer decoded = {0};
    fl_str body;
    if (u.project &&
        fl_decode_body(request, server->settings.crash_file_body_max_bytes, &decoded, &body)) {
        enqueue(server, request, &u, body);
    }
    fl_buffer_free(&decoded);
}
