#include "server/ingest/minidump_route.h"

#include "base/json_writer.h"
#include "base/path.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "server/http/answer.h"
#include "server/ingest/delivery.h"
#include "server/ingest/dsn_key.h"
#include "server/ingest/encoding.h"
#include "server/ingest/form_event.h"
#include "triage/intake/envelope.h"
#include "triage/intake/ids.h"

#define DUMP_PART "upload_file_minidump"

enum { MAX_FIELDS_MIB = 2, MAX_NAME_SIZE = 255 };

typedef struct {
    fl_http_request *request;
    uint64_t limit;
    fl_buffer decoded_body, decoded_dump, event;
    fl_form form;
    fl_str dump;
} upload;

/* Each of these three answers the request when it fails. */
static bool read_body(upload *u) {
    fl_error error;
    if (!fl_decode_body(u->request, u->limit, &u->decoded_body, &u->dump)) {
        return false;
    }
    if (!fl_http_is_multipart(u->request)) {
        return true;
    }
    if (!fl_form_read(&u->form, fl_http_header(u->request, "Content-Type"), u->dump, &error)) {
        fl_http_fail(u->request, 400, "%s", error.message);
        return false;
    }
    u->dump = fl_form_get(&u->form, DUMP_PART);
    if (!u->dump.ptr) {
        fl_http_fail(u->request, 400, "the form has no part named " DUMP_PART);
    }
    return u->dump.ptr;
}

static bool read_dump(upload *u) {
    if (!fl_decode_file(u->request, u->limit, &u->decoded_dump, &u->dump)) {
        return false;
    }
    bool is_dump = fl_is_minidump(fl_str_as_bytes(u->dump));
    if (!is_dump) {
        fl_http_fail(u->request, 400, "not a minidump: it does not start with MDMP");
    }
    return is_dump;
}

static bool is_dump_part(const fl_form_part *part) {
    return fl_str_is(part->name, DUMP_PART);
}

static bool read_event(upload *u) {
    size_t kept = 0;
    size_t size = 0;
    for (size_t i = 0; i < u->form.count; i++) {
        const fl_form_part *part = &u->form.items[i];
        if (!is_dump_part(part)) {
            size += fl_is_event_part(part) ? part->contents.len : 0;
            u->form.items[kept++] = *part;
        }
    }
    u->form.count = kept;
    if (size > MAX_FIELDS_MIB << 20) {
        fl_http_fail(u->request, 413, "the form's fields are larger than the limit of %d MiB",
                     MAX_FIELDS_MIB);
        return false;
    }
    fl_put_form_event(&u->event, &u->form);
    return true;
}

/* Its header has been opened. */
static void put_item(fl_buffer *out, const char *type, fl_str payload) {
    fl_json_put_word(out, "type", type);
    fl_json_put_number(out, "length", payload.len);
    fl_json_close(out, '}');
    fl_json_end_line(out);
    fl_put_str(out, payload);
    fl_put_char(out, '\n');
}

static void put_envelope(fl_buffer *out, const upload *u) {
    fl_put(out, "{}\n{");
    put_item(out, "event", fl_buffer_str(&u->event));
    fl_put(out, "{\"attachment_type\":\"" FL_MINIDUMP_ATTACHMENT "\",");
    put_item(out, "attachment", u->dump);
    for (size_t i = 0; i < u->form.count; i++) {
        const fl_form_part *part = &u->form.items[i];
        if (!fl_is_event_part(part)) {
            fl_str name = fl_str_or(fl_path_basename(part->filename), part->name);
            fl_json_open(out, NULL, '{');
            fl_json_put_text(out, "filename", fl_str_take(name, MAX_NAME_SIZE));
            fl_json_put_text(out, "content_type", fl_str_take(part->content_type, MAX_NAME_SIZE));
            put_item(out, "attachment", part->contents);
        }
    }
    out->failed |= u->event.failed;
}

/* Without an id of its own, a dump that is sent again is known by its bytes. */
static bool identify(const upload *u, fl_uuid *id, fl_error *error) {
    const char *cause = NULL;
    fl_json event = {{0}};
    fl_str text = fl_buffer_str(&u->event);
    fl_json_document *document = fl_json_parse(text.ptr, text.len, &event, &cause);
    *id = document ? fl_id_at(event, "event_id") : (fl_uuid){{0}};
    fl_json_destroy(document);
    return fl_uuid_is_set(*id) || fl_id_of_contents(u->dump, id, error);
}

static void enqueue(const upload *u, fl_queue *queue, uint64_t project) {
    fl_message message = {.kind = FL_MESSAGE_ENVELOPE, .project = project};
    fl_error error;
    if (!identify(u, &message.id, &error)) {
        fl_http_fail(u->request, 503, "%s", error.message);
        return;
    }
    fl_buffer envelope = {0};
    put_envelope(&envelope, u);
    fl_delivery delivery = {.is_answer_text = true, .answer.failed = envelope.failed};
    fl_delivery_add(&delivery, message, fl_buffer_str(&envelope));
    fl_buffer_free(&envelope);
    fl_put(&delivery.answer, fl_uuid_format(message.id, FL_UUID_DASHED).text);
    fl_delivery_send(&delivery, queue, u->request);
}

void fl_accept_minidump(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    upload u = {.request = request, .limit = server->settings.envelope_max_bytes};
    uint64_t project = fl_admit_key(server, request, fl_key_of_request(request));
    if (project && read_body(&u) && read_dump(&u) && read_event(&u)) {
        enqueue(&u, server->inbox->queue, project);
    }
    fl_buffer_free(&u.decoded_body);
    fl_buffer_free(&u.decoded_dump);
    fl_buffer_free(&u.event);
    fl_vec_free(&u.form);
}
