#include "triage/events/sqlite/store.h"

#include "triage/events/sqlite_events.h"
#include "triage/sql/sqlite.h"

#include <stdlib.h>

/* A reading is what late symbols replace. Its block is 0 if the event could not be processed.
 * Blocks name events that are gone, so an event's number is never given out again. */
static const char first_schema[] =
    "CREATE TABLE events (number INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL,"
    " id BLOB NOT NULL, received_ms INTEGER NOT NULL, size INTEGER NOT NULL,"
    " UNIQUE (project, id));"
    "CREATE INDEX events_by_age ON events (received_ms);"
    "CREATE TABLE originals (number INTEGER PRIMARY KEY, original BLOB NOT NULL);"
    "CREATE TABLE readings (number INTEGER PRIMARY KEY, block INTEGER, occurred_ms INTEGER,"
    " weight INTEGER, group_id INTEGER, failure TEXT, title TEXT, culprit TEXT, kind TEXT,"
    " release TEXT, environment TEXT, os TEXT, os_build TEXT, device TEXT, user TEXT, detail BLOB);"
    "CREATE TABLE failures (number INTEGER PRIMARY KEY, project INTEGER NOT NULL,"
    " received_ms INTEGER NOT NULL, id BLOB NOT NULL);"
    "CREATE INDEX failures_by_age ON failures (project, received_ms, id);"
    "CREATE TABLE attachments (number INTEGER PRIMARY KEY, project INTEGER NOT NULL,"
    " event_id BLOB NOT NULL, position INTEGER NOT NULL, received_ms INTEGER NOT NULL, name TEXT,"
    " content_type TEXT, size INTEGER, contents BLOB, UNIQUE (project, event_id, position));"
    "CREATE INDEX attachments_by_age ON attachments (received_ms);"
    "CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN"
    " DELETE FROM originals WHERE number = old.number;"
    " DELETE FROM readings WHERE number = old.number;"
    " DELETE FROM failures WHERE number = old.number;"
    " DELETE FROM attachments WHERE project = old.project AND event_id = old.id; END;"

    "CREATE TABLE sessions (number INTEGER PRIMARY KEY, project INTEGER NOT NULL, id BLOB NOT NULL,"
    " received_ms INTEGER, started_ms INTEGER, weight INTEGER, release_term INTEGER,"
    " environment_term INTEGER, user_term INTEGER, has_crashed INTEGER, UNIQUE (project, id));"

    "CREATE TABLE terms (kind INTEGER, number INTEGER, name TEXT NOT NULL, members BLOB NOT NULL,"
    " PRIMARY KEY (kind, number), UNIQUE (kind, name)) WITHOUT ROWID;"
    "CREATE TABLE sweeps (count INTEGER NOT NULL); INSERT INTO sweeps VALUES (0);"
    "CREATE TABLE blocks (number INTEGER PRIMARY KEY, project INTEGER NOT NULL,"
    " kind INTEGER NOT NULL, row_count INTEGER DEFAULT 0, size INTEGER DEFAULT 0,"
    " term_size INTEGER DEFAULT 0, first_occurred_ms INTEGER, last_occurred_ms INTEGER,"
    " first_received_ms INTEGER, last_received_ms INTEGER);"
    "CREATE INDEX blocks_by_project ON blocks (project, kind);"
    "CREATE TABLE columns (id INTEGER PRIMARY KEY, data BLOB NOT NULL);";

static const char *const migrations[] = {first_schema};

static void close_store(fl_event_store *self) {
    fl_database_close(fl_events_database(self));
    fl_search_memory_free(&((fl_sqlite_events *)self)->last_search);
    free(self);
}

static const fl_event_store operations = {
    .keep_unknown = fl_events_keep_unknown,
    .add = fl_events_add,
    .revise = fl_events_revise,
    .trim = fl_events_trim,
    .delete_release = fl_events_delete_release,
    .delete_project = fl_events_delete_project,
    .group_totals = fl_events_group_totals,
    .timeline = fl_events_timeline,
    .group_timelines = fl_events_group_timelines,
    .users = fl_events_users,
    .facets = fl_events_facets,
    .health = fl_events_health,
    .list = fl_events_list,
    .event = fl_events_event,
    .attachments = fl_events_attachments,
    .missing = fl_events_missing,
    .lacking = fl_events_lacking,
    .close = close_store,
};

fl_event_store *fl_sqlite_events_open(const char *path, fl_error *error) {
    fl_sqlite_events *store = malloc(sizeof *store);
    if (!store) {
        fl_fail_memory(error);
        return NULL;
    }
    store->base = operations;
    store->database =
        fl_sqlite_open(path, (fl_migrations){migrations, FL_COUNT(migrations)}, error);
    if (!store->database) {
        free(store);
        return NULL;
    }
    fl_search_memory_init(&store->last_search);
    return &store->base;
}
