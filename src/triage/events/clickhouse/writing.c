/* An event is known once it is in `events`, so that is written last: whatever stops before it is
 * done again in full, and the copies that this leaves are read as one. */
#include "base/clock.h"
#include "base/vec.h"
#include "triage/events/clickhouse/lookup.h"
#include "triage/events/clickhouse/rows.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"
#include "triage/events/clickhouse/withdrawals.h"
#include "triage/user_digest.h"

#include <stdatomic.h>

enum { DIGEST_DIGITS = 16, STAMP_BITS = 52, STAMPS_PER_MS = 1000 };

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

bool fl_clickhouse_keep_unknown(fl_event_store *self, fl_event *events, size_t *count,
                                fl_error *error) {
    fl_id_lookup lookup;
    bool ok = fl_id_lookup_start(&lookup, events, *count, error) &&
              fl_id_lookup_run(&lookup, self, error);
    if (ok) {
        size_t kept = 0;
        for (size_t i = 0; i < *count; i++) {
            if (fl_id_lookup_is_new(&lookup, i)) {
                events[kept++] = events[i];
            }
        }
        *count = kept;
    }
    fl_id_lookup_free(&lookup);
    return ok;
}

typedef struct {
    fl_buffer stack_rows, count_rows, event_rows;
    fl_map stacks; /* that have their row */
    /* Those that are kept, and so may have been read before. */
    FL_VEC(fl_event) events;
    FL_VEC(uint64_t) versions;
} insertion;

static uint64_t extend_digest(uint64_t digest, uint64_t next) {
    const uint64_t both[] = {digest, next};
    return fl_str_hash((fl_str){(const char *)both, sizeof both});
}

/* Functions' names are most of an event's row, and in a storm most events have the same ones. */
static uint64_t put_stack(insertion *all, const fl_event *event) {
    if (!event->group || !event->function_count) {
        return 0;
    }
    uint64_t stack = 0;
    for (size_t i = 0; i < event->function_count; i++) {
        stack = extend_digest(stack, fl_str_hash(event->functions[i]));
    }
    uint64_t row = extend_digest(extend_digest(stack, event->project), fl_str_hash(event->release));
    row = extend_digest(row, fl_clickhouse_counted_week(event));
    if (!fl_map_get(&all->stacks, row)) {
        fl_put_stack_row(&all->stack_rows, event, stack);
        all->stack_rows.failed |= !fl_map_put(&all->stacks, row, 1);
    }
    return stack;
}

static bool put_event(insertion *all, const fl_event *event, uint64_t version, fl_error *error) {
    uint64_t user = 0;
    bool ok = digest_of(event->user, event->user_digest, &user, error);
    fl_put_count_row(&all->count_rows, event, user, put_stack(all, event), version);
    if (!ok || event->is_evicted) {
        return ok;
    }
    fl_put_event_row(&all->event_rows, event, user, version);
    return (fl_vec_push(&all->events, *event) && fl_vec_push(&all->versions, version)) ||
           fl_fail_memory(error);
}

static bool insert_counts(fl_clickhouse *client, insertion *all, fl_error *error) {
    return fl_put_withdrawals(&all->count_rows, client, all->events.items, all->versions.items,
                              all->events.count, error) &&
           fl_clickhouse_insert(client, FL_CLICKHOUSE_COUNTS, &all->count_rows, error);
}

/* Frees the rows, and inserts them only if `is_ready`. */
static bool insert_events(fl_clickhouse *client, insertion *all, bool is_ready, fl_error *error) {
    bool ok = is_ready && fl_clickhouse_insert(client, "stacks", &all->stack_rows, error);
    /* A count and the withdrawal of an earlier one go in together. */
    ok = ok && insert_counts(client, all, error);
    /* Of two workers that did so at the same instant, the later one now sees the other's. */
    ok = ok && insert_counts(client, all, error) &&
         fl_clickhouse_insert(client, "events", &all->event_rows, error);
    fl_map_free(&all->stacks);
    fl_buffer_free(&all->stack_rows);
    fl_buffer_free(&all->count_rows);
    fl_buffer_free(&all->event_rows);
    fl_vec_free(&all->events);
    fl_vec_free(&all->versions);
    return ok;
}

static bool add_events(fl_event_store *self, const fl_event_batch *batch, fl_error *error) {
    fl_id_lookup lookup;
    insertion rows = {0};
    bool ok = fl_id_lookup_start(&lookup, batch->events, batch->event_count, error) &&
              (batch->are_events_unknown || fl_id_lookup_run(&lookup, self, error));
    uint64_t version = take_stamps(1);
    for (size_t i = 0; ok && i < batch->event_count; i++) {
        ok =
            !fl_id_lookup_is_new(&lookup, i) || put_event(&rows, &batch->events[i], version, error);
    }
    fl_id_lookup_free(&lookup);
    return insert_events(fl_clickhouse_of(self), &rows, ok, error);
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
           add_events(self, batch, error);
}

bool fl_clickhouse_revise(fl_event_store *self, const fl_event *events, size_t count,
                          fl_error *error) {
    fl_id_lookup lookup;
    insertion rows = {0};
    bool ok =
        fl_id_lookup_start(&lookup, events, count, error) && fl_id_lookup_run(&lookup, self, error);
    uint64_t stamp = take_stamps(1);
    for (size_t i = 0; ok && i < count; i++) {
        fl_event event = events[i];
        event.received_ms = lookup.stored[i].received_ms;
        ok = !lookup.stored[i].version ||
             put_event(&rows, &event, revised_version(lookup.stored[i].version, stamp), error);
    }
    fl_id_lookup_free(&lookup);
    return insert_events(fl_clickhouse_of(self), &rows, ok, error);
}
