#include "triage/intake/sessions.h"

#include "io/json_values.h"
#include "report/fields.h"
#include "triage/intake/ids.h"

enum { MAX_TEXT_LENGTH = 200, MAX_SESSIONS = 10000, MAX_WEIGHT = 1000000000 };

typedef struct {
    fl_intake *intake;
    const fl_message *message;
    fl_json release, environment;
    fl_arena *arena;
    fl_error *error;
} reader;

/* An unhandled error that the process survived is no crash. */
static const struct {
    const char *word;
    fl_session_outcome outcome;
} endings[] = {{"exited", FL_SESSION_OK},
               {"errored", FL_SESSION_ERRORED},
               {"unhandled", FL_SESSION_ERRORED},
               {"abnormal", FL_SESSION_ABNORMAL},
               {"crashed", FL_SESSION_CRASHED}};

static fl_str kept_text(const reader *r, fl_json value) {
    uint64_t number = 0;
    return fl_json_unsigned(value, &number)
               ? fl_arena_printf(r->arena, "%llu", (unsigned long long)number)
               : fl_arena_str(r->arena, fl_str_take(fl_json_text(value), MAX_TEXT_LENGTH));
}

/* A device whose clock is ahead cannot put sessions in the future. */
static uint64_t start_of(const reader *r, fl_json source) {
    fl_json started = fl_json_get(source, "started");
    uint64_t seconds = 0;
    bool is_given =
        fl_parse_time(fl_json_text(started), &seconds) || fl_json_integer(started, &seconds);
    uint64_t received_ms = r->message->received_ms;
    return is_given && seconds <= received_ms / 1000 ? seconds * 1000 : received_ms;
}

/* A session with no id is known by its place among the message's. */
static bool derive_id(const reader *r, fl_uuid *id) {
    fl_str place =
        fl_arena_printf(r->arena, "%s/%zu", fl_uuid_format(r->message->id, FL_UUID_PLAIN).text,
                        r->intake->sessions.count);
    return place.ptr ? fl_id_of_contents(place, id, r->error) : fl_fail_memory(r->error);
}

static bool add(const reader *r, fl_json source, fl_session_outcome outcome, uint64_t weight) {
    if (r->intake->sessions.count == MAX_SESSIONS) {
        return fl_fail(r->error, "the envelope has more than %d sessions", MAX_SESSIONS);
    }
    fl_app_session session = {.project = r->message->project,
                              .id = fl_id_at(source, "sid"),
                              .started_ms = start_of(r, source),
                              .weight = weight,
                              .release = kept_text(r, r->release),
                              .environment = kept_text(r, r->environment),
                              .user = kept_text(r, fl_json_get(source, "did")),
                              .outcome = outcome};
    if (!fl_uuid_is_set(session.id) && !derive_id(r, &session.id)) {
        return false;
    }
    return (session.release.ptr && session.environment.ptr && session.user.ptr &&
            fl_vec_push(&r->intake->sessions, session)) ||
           fl_fail_memory(r->error);
}

static bool add_update(const reader *r, fl_json update) {
    fl_session_outcome outcome =
        fl_json_number_at(update, "errors") ? FL_SESSION_ERRORED : FL_SESSION_OK;
    for (size_t i = 0; i < FL_COUNT(endings); i++) {
        if (endings[i].outcome > outcome &&
            fl_str_iis(fl_json_text_at(update, "status"), endings[i].word)) {
            outcome = endings[i].outcome;
        }
    }
    return add(r, update, outcome, 1);
}

static bool add_aggregates(const reader *r, fl_json aggregates) {
    FL_JSON_EACH (bucket, aggregates) {
        for (size_t i = 0; i < FL_COUNT(endings); i++) {
            uint64_t count = fl_json_number_at(bucket.value, endings[i].word);
            if (count && count <= MAX_WEIGHT && !add(r, bucket.value, endings[i].outcome, count)) {
                return false;
            }
        }
    }
    return true;
}

bool fl_intake_add_sessions(fl_intake *intake, const fl_message *message,
                            const fl_envelope_item *item, fl_arena *arena, fl_error *error) {
    fl_json root = {{0}};
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(item->payload.ptr, item->payload.len, &root, &cause);
    bool ok = true;
    if (document && fl_json_type_of(root) == FL_JSON_OBJECT) {
        fl_json attributes = fl_json_get(root, "attrs");
        reader r = {.intake = intake,
                    .message = message,
                    .release = fl_json_get(attributes, "release"),
                    .environment = fl_json_get(attributes, "environment"),
                    .arena = arena,
                    .error = error};
        ok = item->type == FL_ITEM_SESSION ? add_update(&r, root)
                                           : add_aggregates(&r, fl_json_get(root, "aggregates"));
    }
    fl_json_destroy(document);
    return ok;
}
