#include "triage/intake/envelope.h"

#include "io/json_values.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "triage/intake/ids.h"

#include <inttypes.h>

enum { MAX_HEADER_SIZE = 64 << 10, MAX_TEXT_LENGTH = 255 };

static const char *const item_types[] = {[FL_ITEM_EVENT] = "event",
                                         [FL_ITEM_ATTACHMENT] = "attachment",
                                         [FL_ITEM_SESSION] = "session",
                                         [FL_ITEM_SESSION_AGGREGATES] = "sessions"};

typedef struct {
    fl_envelope *envelope;
    fl_str rest;
    fl_arena *arena;
    fl_error *error;
    bool has_other_owner; /* of attachments, such as a transaction */
} reader;

typedef bool header_reader(reader *r, fl_json header);

static bool keep(reader *r, fl_json header, const char *key, fl_str *text) {
    *text = fl_arena_str(r->arena, fl_str_take(fl_json_text_at(header, key), MAX_TEXT_LENGTH));
    return text->ptr || fl_fail_memory(r->error);
}

static bool read_line(reader *r, header_reader *read) {
    fl_str line = fl_str_next_part(&r->rest, '\n');
    if (line.len > MAX_HEADER_SIZE) {
        return fl_fail(r->error, "its header is longer than the limit of %d bytes",
                       MAX_HEADER_SIZE);
    }
    fl_json header = {{0}};
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(line.ptr, line.len, &header, &cause);
    bool ok = document && fl_json_type_of(header) == FL_JSON_OBJECT
                  ? read(r, header)
                  : fl_fail(r->error, "its header is not a JSON object on one line");
    fl_json_destroy(document);
    return ok;
}

static bool read_head(reader *r, fl_json header) {
    r->envelope->event_id = fl_id_at(header, "event_id");
    r->envelope->has_sending_time = fl_json_text_at(header, "sent_at").len;
    return keep(r, header, "dsn", &r->envelope->dsn);
}

static bool read_payload(reader *r, fl_json stated_length, fl_str *payload) {
    uint64_t length = 0;
    if (!fl_json_exists(stated_length)) {
        *payload = fl_str_next_part(&r->rest, '\n');
        return true;
    }
    if (!fl_json_unsigned(stated_length, &length)) {
        return fl_fail(r->error, "its length is not a whole number");
    }
    if (length > r->rest.len) {
        return fl_fail(r->error, "its length is %" PRIu64 ", but only %zu bytes are left", length,
                       r->rest.len);
    }
    *payload = fl_str_take(r->rest, length);
    r->rest = fl_str_drop(r->rest, length);
    return !fl_str_trim(fl_str_next_part(&r->rest, '\n')).len ||
           fl_fail(r->error, "no newline follows its length of %" PRIu64 " bytes", length);
}

static bool read_item(reader *r, fl_json header) {
    fl_envelope *envelope = r->envelope;
    fl_str type = fl_json_text_at(header, "type");
    fl_envelope_item item = {0};
    if (!type.len) {
        return fl_fail(r->error, "its header has no type");
    }
    if (!read_payload(r, fl_json_get(header, "length"), &item.payload)) {
        return false;
    }
    size_t known = 0;
    while (known < FL_COUNT(item_types) && !fl_str_is(type, item_types[known])) {
        known++;
    }
    if (known == FL_COUNT(item_types)) {
        r->has_other_owner |= fl_str_is(type, "transaction") || fl_str_is(type, "feedback");
        return true;
    }
    item.type = (fl_item_type)known;
    if (item.type == FL_ITEM_EVENT && envelope->has_event) {
        return fl_fail(r->error, "an envelope may hold only one event");
    }
    envelope->has_event |= item.type == FL_ITEM_EVENT;
    if (item.type == FL_ITEM_ATTACHMENT && !envelope->has_minidump &&
        fl_str_is(fl_json_text_at(header, "attachment_type"), FL_MINIDUMP_ATTACHMENT) &&
        fl_is_minidump(fl_str_as_bytes(item.payload))) {
        item.type = FL_ITEM_MINIDUMP;
        envelope->has_minidump = true;
    }
    return keep(r, header, "filename", &item.filename) &&
           keep(r, header, "content_type", &item.content_type) &&
           (fl_vec_push(&envelope->items, item) || fl_fail_memory(r->error));
}

static void drop_attachments(fl_envelope *envelope) {
    size_t kept = 0;
    for (size_t i = 0; i < envelope->items.count; i++) {
        if (envelope->items.items[i].type != FL_ITEM_ATTACHMENT) {
            envelope->items.items[kept++] = envelope->items.items[i];
        }
    }
    envelope->items.count = kept;
}

bool fl_envelope_read(fl_envelope *envelope, fl_str body, fl_arena *arena, fl_error *error) {
    *envelope = (fl_envelope){0};
    reader r = {.envelope = envelope, .rest = body, .arena = arena, .error = error};
    fl_str_eat(&r.rest, "\xef\xbb\xbf");
    if (!read_line(&r, read_head)) {
        return fl_fail_in(error, "not an envelope");
    }
    for (size_t number = 1; (r.rest = fl_str_trim_start(r.rest)).len; number++) {
        if (number > FL_MAX_ENVELOPE_ITEMS) {
            return fl_fail(error, "the envelope has more than %d items", FL_MAX_ENVELOPE_ITEMS);
        }
        if (!read_line(&r, read_item)) {
            fl_error subject;
            fl_error_set(&subject, "item %zu of the envelope", number);
            return fl_fail_in(error, subject.message);
        }
    }
    if (!envelope->has_event && !envelope->has_minidump &&
        (r.has_other_owner || !fl_uuid_is_set(envelope->event_id))) {
        drop_attachments(envelope);
    }
    return true;
}

void fl_envelope_free(fl_envelope *envelope) {
    fl_vec_free(&envelope->items);
}
