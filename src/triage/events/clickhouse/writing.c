/* An event is known once it is in `events`, so that is written last: whatever stops before it is
 * done again in full, and the copies that this leaves are read as one. */
#include "base/clock.h"
#include "base/map.h"
#include "triage/events/clickhouse/rows.h"
#include "triage/events/clickhouse/store.h"
#include "triage/user_digest.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { IDS_AT_ONCE = 4096, DIGEST_DIGITS = 16, STAMP_BITS = 52, STAMPS_PER_MS = 1000 };

/* The first of `count` numbers that rise with the clock, and that this process gives out once. */
static uint64_t take_stamps(size_t count) {
    static _Atomic uint64_t next;
    uint64_t seen = next;
    uint64_t first = 0;
    do {
        first = fl_max(seen, fl_wall_ms() * STAMPS_PER_MS);
    } while (!atomic_compare_exchange_weak(&next, &seen, first + count));
    return first;
}

/* A revision beats any first reading, however late that comes. Among equals the last try wins,
 * since it is the one that reaches both tables. */
static uint64_t revised_version(uint64_t stored, uint64_t stamp) {
    uint64_t revision = fl_min((stored >> STAMP_BITS) + 1, UINT64_MAX >> STAMP_BITS);
    return revision << STAMP_BITS | stamp;
}

/* For rows of which the first one stands. */
static uint64_t falling_version(uint64_t stamp) {
    return UINT64_MAX - stamp;
}

/* `digits` stand in for an id that is gone. */
static bool digest_of(fl_str user, fl_str digits, uint64_t *digest, fl_error *error) {
    fl_digest made = {{0}};
    bool ok = digits.len || fl_user_digest(user, &made, error);
    digits = fl_str_take(fl_str_or(digits, fl_str_of(made.text)), DIGEST_DIGITS);
    if (!fl_str_eat_hex_digits(&digits, digest)) {
        *digest = 0;
    }
    return ok;
}

bool fl_clickhouse_user_digest(fl_str user, uint64_t *digest, fl_error *error) {
    return digest_of(user, FL_NO_STR, digest, error);
}

/* What is stored under one event's id. */
typedef struct {
    uint64_t version; /* 0 if nothing is */
    uint64_t received_ms;
    bool is_repeat; /* of an earlier event in the batch */
} stored;

typedef struct {
    const fl_event *events;
    stored *stored;
    fl_map places; /* each id's first place among the events, from 1 */
} lookup;

/* The key that has this id, or else the free one where it belongs. */
static uint64_t key_of(const lookup *l, uint64_t project, fl_uuid id) {
    for (uint64_t key = fl_uuid_hash(id) + project;; key++) {
        uint64_t place = fl_map_get(&l->places, key);
        if (!place ||
            (l->events[place - 1].project == project && fl_uuid_eq(l->events[place - 1].id, id))) {
            return key;
        }
    }
}

static bool start_lookup(lookup *l, const fl_event *events, size_t count, fl_error *error) {
    *l = (lookup){.events = events, .stored = calloc(count + 1, sizeof(stored))};
    bool ok = l->stored;
    for (size_t i = 0; ok && i < count; i++) {
        uint64_t key = key_of(l, events[i].project, events[i].id);
        l->stored[i].is_repeat = fl_map_get(&l->places, key);
        ok = l->stored[i].is_repeat || fl_map_put(&l->places, key, i + 1);
    }
    return ok || fl_fail_memory(error);
}

static void free_lookup(lookup *l) {
    free(l->stored);
    fl_map_free(&l->places);
}

static void note_stored(lookup *l, fl_cursor *row) {
    uint64_t project = fl_read_u64(row);
    uint64_t place = fl_map_get(&l->places, key_of(l, project, fl_clickhouse_read_id(row)));
    stored found = {.version = fl_read_u64(row)};
    found.received_ms = fl_read_u64(row);
    if (place && found.version > l->stored[place - 1].version) {
        l->stored[place - 1] = found;
    }
}

static bool look_up_some(fl_clickhouse *client, lookup *l, size_t start, size_t end,
                         fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql,
           "SELECT project, id, version, received_ms FROM events PREWHERE (project, id) IN (");
    for (size_t i = start; i < end; i++) {
        fl_printf(&sql, "%s(%" PRIu64 ",", i > start ? "," : "", l->events[i].project);
        fl_clickhouse_put_id(&sql, l->events[i].id);
        fl_put_char(&sql, ')');
    }
    fl_put_char(&sql, ')');
    fl_arena arena = {0};
    fl_cursor rows;
    bool ok = fl_clickhouse_select(client, &sql, &arena, &rows, error);
    while (fl_cursor_left(&rows)) {
        note_stored(l, &rows);
    }
    fl_arena_free(&arena);
    return ok && fl_clickhouse_was_whole(&rows, error);
}

static bool look_up(fl_clickhouse *client, lookup *l, size_t count, fl_error *error) {
    bool ok = true;
    for (size_t start = 0; ok && start < count; start += IDS_AT_ONCE) {
        ok = look_up_some(client, l, start, fl_min(start + IDS_AT_ONCE, count), error);
    }
    return ok;
}

static bool is_new(const lookup *l, size_t index) {
    return !l->stored[index].version && !l->stored[index].is_repeat;
}

bool fl_clickhouse_keep_unknown(fl_event_store *self, fl_event *events, size_t *count,
                                fl_error *error) {
    lookup l;
    bool ok = start_lookup(&l, events, *count, error) &&
              look_up(fl_clickhouse_of(self), &l, *count, error);
    if (ok) {
        size_t kept = 0;
        for (size_t i = 0; i < *count; i++) {
            if (is_new(&l, i)) {
                events[kept++] = events[i];
            }
        }
        *count = kept;
    }
    free_lookup(&l);
    return ok;
}

typedef struct {
    fl_buffer counts, events;
} event_rows;

static bool put_event(event_rows *rows, const fl_event *event, uint64_t version, fl_error *error) {
    uint64_t user = 0;
    bool ok = digest_of(event->user, event->user_digest, &user, error);
    fl_put_count_row(&rows->counts, event, user, version);
    if (!event->is_evicted) {
        fl_put_event_row(&rows->events, event, user, version);
    }
    return ok;
}

/* Frees the rows, and inserts them only if `is_ready`. */
static bool insert_events(fl_clickhouse *client, event_rows *rows, bool is_ready, fl_error *error) {
    bool ok = is_ready && fl_clickhouse_insert(client, "counts", &rows->counts, error) &&
              fl_clickhouse_insert(client, "events", &rows->events, error);
    fl_buffer_free(&rows->counts);
    fl_buffer_free(&rows->events);
    return ok;
}

static bool add_events(fl_clickhouse *client, const fl_event_batch *batch, fl_error *error) {
    lookup l;
    event_rows rows = {0};
    bool ok = start_lookup(&l, batch->events, batch->event_count, error) &&
              (batch->are_events_unknown || look_up(client, &l, batch->event_count, error));
    uint64_t version = take_stamps(1);
    for (size_t i = 0; ok && i < batch->event_count; i++) {
        ok = !is_new(&l, i) || put_event(&rows, &batch->events[i], version, error);
    }
    free_lookup(&l);
    return insert_events(client, &rows, ok, error);
}

static bool add_attachments(fl_clickhouse *client, const fl_event_batch *batch, fl_error *error) {
    fl_buffer rows = {0};
    uint64_t stamp = take_stamps(batch->attachment_count);
    for (size_t i = 0; i < batch->attachment_count; i++) {
        fl_put_attachment_row(&rows, &batch->attachments[i], falling_version(stamp + i));
    }
    return fl_clickhouse_insert(client, "attachments", &rows, error);
}

static bool add_sessions(fl_clickhouse *client, const fl_event_batch *batch, fl_error *error) {
    fl_buffer rows = {0};
    uint64_t now_ms = fl_wall_ms();
    uint64_t stamp = take_stamps(batch->session_count);
    for (size_t i = 0; i < batch->session_count; i++) {
        const fl_app_session *session = &batch->sessions[i];
        uint64_t user = 0;
        if (!digest_of(session->user, session->user_digest, &user, error)) {
            fl_buffer_free(&rows);
            return false;
        }
        fl_put_session_row(&rows, session, user, falling_version(stamp + i), now_ms);
    }
    return fl_clickhouse_insert(client, "sessions", &rows, error);
}

bool fl_clickhouse_add(fl_event_store *self, const fl_event_batch *batch, fl_error *error) {
    fl_clickhouse *client = fl_clickhouse_of(self);
    return add_attachments(client, batch, error) && add_sessions(client, batch, error) &&
           add_events(client, batch, error);
}

bool fl_clickhouse_revise(fl_event_store *self, const fl_event *events, size_t count,
                          fl_error *error) {
    fl_clickhouse *client = fl_clickhouse_of(self);
    lookup l;
    event_rows rows = {0};
    bool ok = start_lookup(&l, events, count, error) && look_up(client, &l, count, error);
    uint64_t stamp = take_stamps(1);
    for (size_t i = 0; ok && i < count; i++) {
        fl_event event = events[i];
        event.received_ms = l.stored[i].received_ms;
        ok = !l.stored[i].version ||
             put_event(&rows, &event, revised_version(l.stored[i].version, stamp), error);
    }
    free_lookup(&l);
    return insert_events(client, &rows, ok, error);
}
