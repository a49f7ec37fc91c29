#include "base/clock.h"
#include "base/sort.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/tally.h"
#include "triage/sql/sqlite.h"

enum { EVENT_OVERHEAD = 512 };

/* An item of the caller's array. */
typedef struct {
    uint64_t key; /* to sort by */
    size_t index;
    uint64_t number, received_ms; /* of an event that is stored already */
} entry;

typedef FL_VEC(entry) entries;

/* Events and sessions both begin with their project. */
static entries by_project(fl_sql *sql, const void *items, size_t count, size_t item_size) {
    entries order = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = fl_vec_push(&order, (entry){.key = fl_key_at(items, item_size, i), .index = i});
    }
    fl_require_memory(sql, ok && fl_vec_sort(&order));
    return order;
}

static void put_reading(fl_tally *tally, const fl_event *event, uint64_t number) {
    fl_sql *sql = tally->terms.sql;
    uint64_t block = event->group ? fl_tally_event(tally, event, number) : 0;
    fl_sql_run(sql, FL_SQL("REPLACE INTO readings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,"
                           " $11, $12, $13, $14, $15, $16)",
                           fl_sql_number(number), fl_sql_number(block),
                           fl_sql_number(event->occurred_ms), fl_sql_number(event->weight),
                           fl_sql_number(event->group), fl_sql_text(event->failure),
                           fl_sql_text(event->title), fl_sql_text(event->culprit),
                           fl_sql_text(event->kind), fl_sql_text(event->release),
                           fl_sql_text(event->environment), fl_sql_text(event->os),
                           fl_sql_text(event->os_build), fl_sql_text(event->device),
                           fl_sql_text(event->user), fl_sql_bytes(event->detail)));
    if (!event->group) {
        fl_sql_run(sql, FL_SQL("INSERT INTO failures VALUES ($1, $2, $3, $4)",
                               fl_sql_number(number), fl_sql_number(event->project),
                               fl_sql_number(event->received_ms), fl_sql_id(&event->id)));
    }
}

static void add_event(fl_tally *tally, const fl_event *event) {
    fl_sql *sql = tally->terms.sql;
    uint64_t size = event->original.len + event->detail.len + EVENT_OVERHEAD;
    if (fl_sql_run(sql, FL_SQL("INSERT OR IGNORE INTO events VALUES (NULL, $1, $2, $3, $4)",
                               fl_sql_number(event->project), fl_sql_id(&event->id),
                               fl_sql_number(event->received_ms), fl_sql_number(size)))) {
        uint64_t number = fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT last_insert_rowid()"));
        fl_sql_run(sql, FL_SQL("INSERT INTO originals VALUES ($1, $2)", fl_sql_number(number),
                               fl_sql_bytes(event->original)));
        put_reading(tally, event, number);
    }
}

static void add_attachment(fl_sql *sql, const fl_attachment *attachment) {
    fl_sql_run(
        sql,
        FL_SQL("INSERT OR IGNORE INTO attachments VALUES (NULL, $1, $2, $3, $4, $5, $6, $7, $8)",
               fl_sql_number(attachment->project), fl_sql_id(&attachment->event_id),
               fl_sql_number(attachment->position), fl_sql_number(attachment->received_ms),
               fl_sql_text(attachment->name), fl_sql_text(attachment->content_type),
               fl_sql_number(attachment->size), fl_sql_bytes(attachment->contents)));
}

bool fl_events_add(fl_event_store *self, const fl_event_batch *batch, fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(self), FL_SQL_WRITE, error);
    fl_sqlite_require_room(sql);
    fl_tally tally = {.terms.sql = sql, .block.sql = sql};
    entries events = by_project(sql, batch->events, batch->event_count, sizeof(fl_event));
    for (size_t i = 0; i < events.count; i++) {
        add_event(&tally, &batch->events[events.items[i].index]);
    }
    entries sessions =
        by_project(sql, batch->sessions, batch->session_count, sizeof(fl_app_session));
    uint64_t now_ms = fl_wall_ms();
    for (size_t i = 0; i < sessions.count; i++) {
        fl_tally_session(&tally, &batch->sessions[sessions.items[i].index], now_ms);
    }
    for (size_t i = 0; i < batch->attachment_count; i++) {
        add_attachment(sql, &batch->attachments[i]);
    }
    fl_tally_finish(&tally);
    fl_vec_free(&events);
    fl_vec_free(&sessions);
    return fl_sql_end(sql, error);
}

static bool read_entry(void *context, const fl_sql_value *row) {
    entry *stored = context;
    *stored = (entry){row[0].number, stored->index, row[1].number, row[2].number};
    return true;
}

/* Deletes the readings of those that are still kept, and lists them by block. */
static entries take_readings(fl_sql *sql, const fl_event *events, size_t count) {
    entries taken = {0};
    for (size_t i = 0; i < count; i++) {
        entry stored = {.index = i};
        fl_sql_each(sql,
                    FL_SQL("SELECT block, number, received_ms FROM events JOIN readings"
                           " USING (number) WHERE project = $1 AND id = $2",
                           fl_sql_number(events[i].project), fl_sql_id(&events[i].id)),
                    read_entry, &stored);
        if (stored.number) {
            fl_sql_value number = fl_sql_number(stored.number);
            fl_sql_run(sql, FL_SQL("DELETE FROM readings WHERE number = $1", number));
            fl_sql_run(sql, FL_SQL("DELETE FROM failures WHERE number = $1", number));
            fl_require_memory(sql, fl_vec_push(&taken, stored));
        }
    }
    fl_require_memory(sql, fl_vec_sort(&taken));
    return taken;
}

static void uncount_in_one_block(fl_sql *sql, const entry *stored, size_t count) {
    fl_block block = {.sql = sql};
    if (stored->key && fl_block_load_whole(&block, stored->key)) {
        bool is_removed[FL_BLOCK_ROWS] = {0};
        for (size_t i = 0; i < count; i++) {
            size_t row = fl_block_find_event(&block, stored[i].number);
            if (fl_require_intact(sql, row != FL_NOT_FOUND)) {
                is_removed[row] = true;
            }
        }
        fl_block_remove_rows(&block, is_removed);
        fl_block_save(&block, 0);
    }
    fl_block_free(&block);
}

bool fl_events_revise(fl_event_store *self, const fl_event *events, size_t count, fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(self), FL_SQL_WRITE, error);
    entries taken = take_readings(sql, events, count);
    for (size_t start = 0, end = 0; start < taken.count; start = end) {
        end = fl_max(start + 1, fl_vec_count_up_to(&taken, taken.items[start].key));
        uncount_in_one_block(sql, taken.items + start, end - start);
    }
    fl_tally tally = {.terms.sql = sql, .block.sql = sql};
    for (size_t i = 0; i < taken.count; i++) {
        fl_event event = events[taken.items[i].index];
        event.received_ms = taken.items[i].received_ms;
        put_reading(&tally, &event, taken.items[i].number);
    }
    fl_tally_finish(&tally);
    fl_vec_free(&taken);
    return fl_sql_end(sql, error);
}
