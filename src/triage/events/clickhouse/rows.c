#include "triage/events/clickhouse/rows.h"

enum { ROW_OVERHEAD = 256 };

static void put_number(fl_buffer *rows, uint64_t number) {
    fl_put_raw(rows, &number, sizeof number);
}

static void put_id(fl_buffer *rows, fl_uuid id) {
    fl_put_raw(rows, id.bytes, sizeof id.bytes);
}

static void put_text(fl_buffer *rows, fl_str text) {
    fl_put_uleb(rows, text.len);
    fl_put_str(rows, text);
}

/* For the names that every store gives back without control characters. */
static void put_name(fl_buffer *rows, fl_str name) {
    fl_put_uleb(rows, name.len);
    fl_put_printable(rows, name);
}

#define PUT_ARRAY(rows, count, put_item)                                                           \
    do {                                                                                           \
        fl_put_uleb(rows, count);                                                                  \
        for (size_t i = 0; i < (count); i++) {                                                     \
            put_item;                                                                              \
        }                                                                                          \
    } while (false)

static void put_shared(fl_buffer *rows, const fl_event *event, uint64_t user_digest,
                       uint64_t version) {
    const uint64_t numbers[] = {version,       event->received_ms, event->occurred_ms,
                                event->weight, event->group,       user_digest};
    const fl_str texts[] = {event->title,       event->kind, event->release,
                            event->environment, event->os,   event->device};
    put_number(rows, event->project);
    put_id(rows, event->id);
    fl_put_raw(rows, numbers, sizeof numbers);
    for (size_t i = 0; i < FL_COUNT(texts); i++) {
        put_text(rows, texts[i]);
    }
    size_t tag_count = event->group ? event->tag_count : 0;
    PUT_ARRAY(rows, tag_count, put_name(rows, event->tags[i].key));
    PUT_ARRAY(rows, tag_count, put_text(rows, event->tags[i].value));
}

void fl_put_count_row(fl_buffer *rows, const fl_event *event, uint64_t user_digest, uint64_t stack,
                      uint64_t version) {
    put_shared(rows, event, user_digest, version);
    put_number(rows, stack);
}

void fl_put_stack_row(fl_buffer *rows, const fl_event *event, uint64_t stack) {
    const uint64_t numbers[] = {event->project, stack, 1, event->received_ms, event->occurred_ms};
    fl_put_raw(rows, numbers, sizeof numbers);
    put_text(rows, event->release);
    PUT_ARRAY(rows, event->function_count, put_text(rows, event->functions[i]));
}

static void put_lacking(fl_buffer *rows, const fl_lacking_image *images, size_t count) {
    PUT_ARRAY(rows, count, put_id(rows, images[i].id));
    PUT_ARRAY(rows, count, put_name(rows, images[i].name));
    PUT_ARRAY(rows, count, put_name(rows, images[i].arch));
    PUT_ARRAY(rows, count, fl_put_char(rows, (char)images[i].is_system));
}

void fl_put_event_row(fl_buffer *rows, const fl_event *event, uint64_t user_digest,
                      uint64_t version) {
    put_shared(rows, event, user_digest, version);
    put_text(rows, event->failure);
    put_text(rows, event->culprit);
    put_text(rows, event->os_build);
    put_text(rows, event->user);
    put_lacking(rows, event->lacking, event->group ? event->lacking_count : 0);
    put_number(rows, event->detail.len + event->original.len + ROW_OVERHEAD);
    put_text(rows, fl_bytes_as_str(event->detail));
    put_text(rows, fl_bytes_as_str(event->original));
}

void fl_put_attachment_row(fl_buffer *rows, const fl_attachment *attachment, uint64_t version) {
    put_number(rows, attachment->project);
    put_id(rows, attachment->event_id);
    fl_put_raw(rows, &attachment->position, sizeof attachment->position);
    put_number(rows, version);
    put_number(rows, attachment->received_ms);
    put_text(rows, attachment->name);
    put_text(rows, attachment->content_type);
    put_number(rows, attachment->size);
    put_number(rows, attachment->contents.len + ROW_OVERHEAD);
    put_text(rows, fl_bytes_as_str(attachment->contents));
}

void fl_put_session_row(fl_buffer *rows, const fl_app_session *session, uint64_t user_digest,
                        uint64_t version, uint64_t received_ms) {
    const uint64_t numbers[] = {version, received_ms, session->started_ms, session->weight,
                                user_digest};
    put_number(rows, session->project);
    put_id(rows, session->id);
    fl_put_raw(rows, numbers, sizeof numbers);
    fl_put_char(rows, (char)(session->outcome == FL_SESSION_CRASHED));
    put_text(rows, session->release);
    put_text(rows, session->environment);
}
