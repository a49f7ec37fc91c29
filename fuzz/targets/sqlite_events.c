/* An event store whose columns and terms are damaged. The first byte chooses what is done with it.
 * Each damage is four bytes, then its own: the kind of cell, its row, an offset and a length. */
#include "triage/events/sqlite_events.h"
#include "base/cursor.h"
#include "base/file.h"
#include "support/checks.h"
#include "support/event_stores.h"
#include "support/scratch.h"
#include "support/target.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite_export.h"
#include "triage/sql/sql.h"

enum { MAX_DAMAGES = 8, EXPORT = UINT8_MAX };

/* Any part of an empty blob is NULL. */
#define PART(cell, bounds) "ifnull(substr(CAST(" cell " AS BLOB), " bounds "), '')"
#define PATCHED(cell) PART(cell, "1, $2") " || $3 || " PART(cell, "$2 + length($3) + 1")
#define CHOSEN_TERM " WHERE (kind, number) = (SELECT kind, number FROM terms LIMIT 1 OFFSET $1)"

static const char *const damages[] = {
    "UPDATE columns SET data = CAST(" PATCHED("data") " AS BLOB) WHERE id = 32 + $1",
    "UPDATE terms SET members = CAST(" PATCHED("members") " AS BLOB)" CHOSEN_TERM,
    "UPDATE OR IGNORE terms SET name = " PATCHED("name") CHOSEN_TERM,
    "UPDATE blocks SET row_count = $2 + length($3) WHERE number = $1",
};

static fl_event_store *open_store(fl_arena *arena, fl_bytes contents) {
    fl_event_store *store =
        fl_sqlite_events_open(fuzz_scratch_put(arena, "events", contents), NULL);
    assert(store);
    return store;
}

/* Made once, since copying the file is far quicker than filling it. */
static fl_bytes sound_file(fl_arena *arena) {
    static fl_buffer file;
    if (!file.len) {
        fl_event_store *store = open_store(arena, (fl_bytes){0});
        bool ok = fuzz_fill_store(store, NULL);
        store->close(store);
        ok = ok && fl_file_read(fuzz_scratch_path(arena, "events"), UINT32_MAX, &file, NULL);
        assert(ok);
    }
    return fl_str_as_bytes(fl_buffer_str(&file));
}

static void damage(fl_event_store *store, fl_cursor *input) {
    fl_sql *sql = fl_sql_begin(fl_events_database(store), FL_SQL_WRITE, NULL);
    for (size_t i = 0; i < MAX_DAMAGES && fl_cursor_left(input); i++) {
        const char *statement = damages[fl_read_u8(input) % FL_COUNT(damages)];
        uint8_t row = fl_read_u8(input);
        uint8_t offset = fl_read_u8(input);
        uint8_t length = fl_read_u8(input);
        fl_bytes bytes = fl_read_bytes(input, fl_min(length, fl_cursor_left(input)));
        fl_sql_run(
            sql, FL_SQL(statement, fl_sql_number(row), fl_sql_number(offset), fl_sql_bytes(bytes)));
    }
    bool ok = fl_sql_end(sql, NULL);
    assert(ok);
}

static bool take_batch(fl_event_store *self, const fl_event_batch *batch, fl_error *error) {
    (void)self, (void)error;
    for (size_t i = 0; i < batch->event_count; i++) {
        for (size_t k = 0; k < batch->events[i].function_count; k++) {
            fuzz_touch(batch->events[i].functions[k]);
        }
    }
    return true;
}

static void export(fl_event_store *store) {
    fl_error error = {{0}};
    fl_event_store to = {.add = take_batch};
    fuzz_check_outcome(fl_sqlite_events_export(store, 1, &to, &(bool){false}, &error), &error);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_cursor cursor = fl_cursor_of(input);
    uint8_t choice = fl_read_u8(&cursor);
    fl_event_store *store = open_store(&arena, sound_file(&arena));
    damage(store, &cursor);
    if (choice == EXPORT) {
        export(store);
    } else {
        fuzz_use_store(store, choice);
    }
    store->close(store);
    fuzz_scratch_remove(&arena);
    fl_arena_free(&arena);
}
