#include "triage/work/arrivals.h"

#include "triage/intake/intake.h"
#include "triage/registry/projects.h"
#include "triage/registry/sightings.h"
#include "triage/work/marker.h"

typedef struct {
    fl_event_reader reader;
    FL_VEC(fl_event) events;
    FL_VEC(fl_attachment) attachments;
    FL_VEC(fl_app_session) sessions;
} yield;

static bool add_companions(yield *y, const fl_intake *intake, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < intake->attachments.count; i++) {
        ok = fl_vec_push(&y->attachments, intake->attachments.items[i]);
    }
    for (size_t i = 0; ok && i < intake->sessions.count; i++) {
        ok = fl_vec_push(&y->sessions, intake->sessions.items[i]);
    }
    return ok || fl_fail_memory(error);
}

static bool read_report(yield *y, const fl_message *message, fl_str report, fl_event *event,
                        fl_error *error) {
    fl_sent sent = {.contents = report, .is_sentry_event = message->kind != FL_MESSAGE_REPORT};
    bool is_whole_body =
        report.ptr == y->reader.unpacked.data && report.len == y->reader.unpacked.len;
    return (is_whole_body || fl_event_reader_pack(&y->reader, report, &event->original, error)) &&
           fl_event_read(&y->reader, sent, event, error);
}

/* Leaves the event without a group when the message has no report. */
static bool read_message(yield *y, const fl_message *message, fl_event *event, fl_error *error) {
    if (message->failed_attempts >= FL_MAX_FAILED_ATTEMPTS) {
        return fl_fail(error, "the server ended %u times while it was processing this",
                       (unsigned)message->failed_attempts);
    }
    fl_str body;
    fl_intake intake = {0};
    bool ok = fl_event_reader_unpack(&y->reader, message->body, &body, error) &&
              fl_intake_read(&intake, message, body, &y->reader.arena, error) &&
              add_companions(y, &intake, error) &&
              (!intake.has_report || read_report(y, message, intake.report, event, error));
    fl_intake_free(&intake);
    return ok;
}

static bool add_message(yield *y, const fl_message *message, fl_error *error) {
    fl_event event = {.project = message->project,
                      .id = message->id,
                      .received_ms = message->received_ms,
                      .occurred_ms = message->received_ms,
                      .weight = 1,
                      .title = message->name,
                      .original = message->body};
    fl_error cause;
    if (!read_message(y, message, &event, &cause)) {
        event.failure = fl_arena_str(&y->reader.arena, fl_str_of(cause.message));
        if (!event.failure.ptr) {
            return fl_fail_memory(error);
        }
    }
    bool has_event = event.group || event.failure.len;
    return !has_event || fl_vec_push(&y->events, event) || fl_fail_memory(error);
}

/* A project may have been deleted while its messages waited. */
static bool add_messages(yield *y, fl_registry *registry, const fl_message_batch *batch,
                         fl_error *error) {
    enum { EXISTS = 1, IS_GONE };
    fl_map projects = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        const fl_message *message = &batch->messages[i];
        uint64_t known = fl_map_get(&projects, message->project);
        bool exists = known == EXISTS;
        ok = known || (fl_registry_has_project(registry, message->project, &exists, error) &&
                       (fl_map_put(&projects, message->project, exists ? EXISTS : IS_GONE) ||
                        fl_fail_memory(error)));
        ok = ok && (!exists || add_message(y, message, error));
    }
    fl_map_free(&projects);
    return ok;
}

static fl_arrivals tally(const yield *y) {
    fl_arrivals arrivals = {.wants_fetch = y->reader.has_skipped_fetch};
    for (size_t i = 0; i < y->events.count; i++) {
        const fl_event *event = &y->events.items[i];
        arrivals.events += event->group != 0;
        arrivals.failures += event->group == 0;
        arrivals.bytes += event->detail.len + event->original.len;
    }
    for (size_t i = 0; i < y->attachments.count; i++) {
        arrivals.bytes += y->attachments.items[i].contents.len;
    }
    return arrivals;
}

bool fl_store_arrivals(const fl_plant *plant, const fl_message_batch *batch, fl_arrivals *arrivals,
                       fl_error *error) {
    yield y = {.reader = {.places = &plant->symbols, .registry = plant->registry}};
    /* The registry would take an event that is sent again for the return of its issue. */
    bool ok = add_messages(&y, plant->registry, batch, error) &&
              plant->events->keep_unknown(plant->events, y.events.items, &y.events.count, error);
    fl_event_batch all = {.events = y.events.items,
                          .event_count = y.events.count,
                          .attachments = y.attachments.items,
                          .attachment_count = y.attachments.count,
                          .sessions = y.sessions.items,
                          .session_count = y.sessions.count,
                          .are_events_unknown = true};
    ok = ok && fl_registry_note_batch(plant->registry, &all, error) &&
         plant->events->add(plant->events, &all, error);
    *arrivals = tally(&y);
    fl_vec_free(&y.events);
    fl_vec_free(&y.attachments);
    fl_vec_free(&y.sessions);
    fl_event_reader_free(&y.reader);
    return ok;
}
