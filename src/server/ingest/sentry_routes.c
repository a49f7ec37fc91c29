#include "server/ingest/sentry_routes.h"

#include "base/json_writer.h"
#include "io/digest.h"
#include "server/http/answer.h"
#include "server/ingest/delivery.h"
#include "server/ingest/dsn_key.h"
#include "server/ingest/encoding.h"
#include "triage/intake/envelope.h"
#include "triage/intake/ids.h"

enum { MAX_EVENT_MIB = 16 };

typedef struct {
    fl_server *server;
    fl_http_request *request;
    fl_arena *arena;
    uint64_t project; /* 0 until a key has been admitted */
    fl_buffer decoded;
    fl_str body;
    fl_envelope envelope;
} submission;

static fl_str event_of(const fl_envelope *envelope) {
    for (size_t i = 0; i < envelope->items.count; i++) {
        if (envelope->items.items[i].type == FL_ITEM_EVENT) {
            return envelope->items.items[i].payload;
        }
    }
    return FL_NO_STR;
}

static bool identify(const submission *s, fl_uuid *id, fl_error *error) {
    const fl_envelope *envelope = &s->envelope;
    *id = envelope->event_id;
    if (fl_uuid_is_set(*id)) {
        return true;
    }
    if (envelope->has_event) {
        return fl_id_of_event(event_of(envelope), id, error);
    }
    /* With no time in them, two processes' counts of sessions may well be the same text. */
    return envelope->has_sending_time || envelope->has_minidump
               ? fl_id_of_contents(s->body, id, error)
               : fl_random_bytes(id->bytes, sizeof id->bytes, error);
}

static void enqueue(const submission *s) {
    bool is_lone_event = s->envelope.has_event && s->envelope.items.count == 1;
    fl_message message = {.kind = is_lone_event ? FL_MESSAGE_EVENT : FL_MESSAGE_ENVELOPE,
                          .project = s->project};
    fl_error error;
    if (!identify(s, &message.id, &error)) {
        fl_http_fail(s->request, 503, "%s", error.message);
        return;
    }
    fl_delivery delivery = {0};
    if (s->envelope.items.count) {
        fl_delivery_add(&delivery, message, is_lone_event ? event_of(&s->envelope) : s->body);
    }
    fl_json_open(&delivery.answer, NULL, '{');
    if (s->envelope.has_event || s->envelope.has_minidump || fl_uuid_is_set(s->envelope.event_id)) {
        fl_json_put_word(&delivery.answer, "id", fl_uuid_format(message.id, FL_UUID_PLAIN).text);
    }
    fl_json_close(&delivery.answer, '}');
    fl_json_end_line(&delivery.answer);
    fl_delivery_send(&delivery, s->server->inbox->queue, s->request);
}

/* Each of these three answers the request when it fails. */
static bool admit(submission *s, fl_str key) {
    s->project = fl_admit_key(s->server, s->request, key);
    return s->project;
}

static bool decode(submission *s) {
    return fl_decode_body(s->request, s->server->settings.envelope_max_bytes, &s->decoded,
                          &s->body);
}

static bool read_envelope(submission *s) {
    fl_error error;
    if (!fl_envelope_read(&s->envelope, s->body, s->arena, &error)) {
        fl_http_fail(s->request, 400, "%s", error.message);
        return false;
    }
    if (event_of(&s->envelope).len > (size_t)MAX_EVENT_MIB << 20) {
        fl_http_fail(s->request, 413, "the event is larger than the limit of %d MiB",
                     MAX_EVENT_MIB);
        return false;
    }
    return true;
}

static void release(submission *s) {
    fl_envelope_free(&s->envelope);
    fl_buffer_free(&s->decoded);
}

void fl_accept_envelope(fl_server *server, fl_http_request *request, fl_arena *arena) {
    submission s = {.server = server, .request = request, .arena = arena};
    fl_str key = fl_key_of_request(request);
    bool may_hold_dsn = !key.len && fl_http_body(request).len;
    if ((may_hold_dsn || admit(&s, key)) && decode(&s) && read_envelope(&s) &&
        (s.project || admit(&s, fl_key_of_dsn(s.envelope.dsn)))) {
        enqueue(&s);
    }
    release(&s);
}

static bool wrap_in_envelope(submission *s) {
    if (!fl_str_starts(fl_str_trim_start(s->body), "{")) {
        fl_http_fail(s->request, 400, "the body is not an event's JSON");
        return false;
    }
    fl_buffer wrapped = {0};
    fl_printf(&wrapped, "{}\n{\"type\":\"event\",\"length\":%zu}\n", s->body.len);
    fl_put_str(&wrapped, s->body);
    fl_buffer_free(&s->decoded);
    s->decoded = wrapped;
    s->body = fl_buffer_str(&wrapped);
    if (wrapped.failed) {
        fl_http_fail(s->request, 503, "out of memory");
    }
    return !wrapped.failed;
}

void fl_accept_event(fl_server *server, fl_http_request *request, fl_arena *arena) {
    submission s = {.server = server, .request = request, .arena = arena};
    if (admit(&s, fl_key_of_request(request)) && decode(&s) && wrap_in_envelope(&s) &&
        read_envelope(&s)) {
        enqueue(&s);
    }
    release(&s);
}
