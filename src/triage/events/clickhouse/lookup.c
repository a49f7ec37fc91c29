#include "triage/events/clickhouse/lookup.h"

#include "base/clock.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LEAST_REACH_MS = 60000, REACH_LIFE_MS = 10000 };

/* The key that has this id, or else the free one where it belongs. */
static uint64_t key_of(const fl_id_lookup *lookup, uint64_t project, fl_uuid id) {
    for (uint64_t key = fl_uuid_hash(id) + project;; key++) {
        uint64_t place = fl_map_get(&lookup->places, key);
        const fl_event *event = place ? &lookup->events[place - 1] : NULL;
        if (!event || (event->project == project && fl_uuid_eq(event->id, id))) {
            return key;
        }
    }
}

bool fl_id_lookup_start(fl_id_lookup *lookup, const fl_event *events, size_t count,
                        fl_error *error) {
    *lookup = (fl_id_lookup){events, count, .stored = calloc(count + 1, sizeof(fl_stored_id))};
    bool ok = lookup->stored;
    for (size_t i = 0; ok && i < count; i++) {
        uint64_t key = key_of(lookup, events[i].project, events[i].id);
        lookup->stored[i].is_repeat = fl_map_get(&lookup->places, key);
        ok = lookup->stored[i].is_repeat || fl_map_put(&lookup->places, key, i + 1);
    }
    return ok || fl_fail_memory(error);
}

void fl_id_lookup_free(fl_id_lookup *lookup) {
    free(lookup->stored);
    fl_map_free(&lookup->places);
}

static bool renew_reach(fl_clickhouse_events *store, fl_error *error) {
    if (fl_now_ms() < store->reach_expiry_ms) {
        return true;
    }
    fl_buffer sql = {0};
    uint64_t size[2];
    fl_put(&sql,
           "SELECT sum(rows), uniqExact(partition_id) FROM system.parts"
           " WHERE database = currentDatabase() AND table = 'events' AND active AND rows > 0");
    if (!fl_clickhouse_select_numbers(store->client, &sql, size, FL_COUNT(size), error)) {
        return false;
    }
    uint64_t rows = size[0];
    uint64_t span_ms = size[1] * FL_CLICKHOUSE_DAY_MS;
    store->reach_ms = rows <= FL_IDS_IN_REACH
                          ? UINT64_MAX
                          : fl_max(span_ms * FL_IDS_IN_REACH / rows, LEAST_REACH_MS);
    store->reach_expiry_ms = fl_now_ms() + REACH_LIFE_MS;
    return true;
}

size_t fl_id_lookup_place(const fl_id_lookup *lookup, uint64_t project, fl_uuid id) {
    return fl_map_get(&lookup->places, key_of(lookup, project, id));
}

void fl_put_is_among(fl_buffer *sql, const fl_event *events, size_t count) {
    /* The server takes longer over many literals than over one that it cuts up. */
    fl_buffer ids = {0};
    for (size_t i = 0; i < count; i++) {
        fl_put_raw(&ids, events[i].id.bytes, sizeof(fl_uuid));
    }
    fl_put(sql, "id IN (SELECT toFixedString(substring(");
    fl_clickhouse_put_text(sql, fl_buffer_str(&ids));
    fl_printf(sql, ", number * 16 + 1, 16), 16) FROM numbers(%zu))", count);
    sql->failed |= ids.failed;
    fl_buffer_free(&ids);
    fl_printf(sql, " AND project IN (%" PRIu64, events->project);
    for (size_t i = 1; i < count; i++) {
        if (events[i].project != events[i - 1].project) {
            fl_printf(sql, ",%" PRIu64, events[i].project);
        }
    }
    fl_put_char(sql, ')');
}

static void put_question(fl_buffer *sql, const fl_event *events, size_t count, uint64_t reach_ms) {
    uint64_t first_ms = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        first_ms = fl_min(first_ms, events[i].received_ms);
    }
    fl_put(sql, "SELECT project, id, version, received_ms FROM events PREWHERE ");
    fl_put_is_among(sql, events, count);
    fl_printf(sql, " WHERE received_ms >= %" PRIu64, first_ms - fl_min(first_ms, reach_ms));
}

static void note_stored(fl_id_lookup *lookup, fl_cursor *row) {
    uint64_t project = fl_read_u64(row);
    fl_uuid id = fl_clickhouse_read_id(row);
    size_t place = fl_id_lookup_place(lookup, project, id);
    fl_stored_id found = {.version = fl_read_u64(row)};
    found.received_ms = fl_read_u64(row);
    if (place && found.version > lookup->stored[place - 1].version) {
        lookup->stored[place - 1] = found;
    }
}

static bool run_from(fl_id_lookup *lookup, size_t start, fl_clickhouse_events *store,
                     fl_error *error) {
    fl_buffer sql = {0};
    fl_arena arena = {0};
    fl_cursor rows;
    put_question(&sql, lookup->events + start, fl_min(FL_IDS_AT_ONCE, lookup->count - start),
                 store->reach_ms);
    bool ok = fl_clickhouse_select(store->client, &sql, &arena, &rows, error);
    while (fl_cursor_left(&rows)) {
        note_stored(lookup, &rows);
    }
    fl_arena_free(&arena);
    return ok && fl_clickhouse_was_whole(&rows, error);
}

bool fl_id_lookup_run(fl_id_lookup *lookup, fl_event_store *store, fl_error *error) {
    fl_clickhouse_events *events = (fl_clickhouse_events *)store;
    bool ok = true;
    for (size_t start = 0; ok && start < lookup->count; start += FL_IDS_AT_ONCE) {
        ok = renew_reach(events, error) && run_from(lookup, start, events, error);
    }
    return ok;
}
