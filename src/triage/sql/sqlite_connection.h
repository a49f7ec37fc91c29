/* One connection to an SQLite file, with its prepared statements. For one thread at a time. */
#pragma once

#include "triage/sql/driver.h"

#include <sqlite3.h>

enum { FL_SQLITE_KEPT_STATEMENTS = 96, FL_SQLITE_LOCK_WAIT_MS = 10000 };

typedef struct {
    sqlite3_stmt *handle;
    uint64_t text_hash, last_use;
} fl_sqlite_prepared;

typedef struct {
    fl_sql base;
    sqlite3 *handle;
    const char *path;
    fl_sqlite_prepared prepared[FL_SQLITE_KEPT_STATEMENTS];
    uint64_t uses;
} fl_sqlite_connection;

/* `path` must outlast the connection. A zeroed or failed one may be disconnected. */
bool fl_sqlite_connect(fl_sqlite_connection *connection, const char *path, fl_sql_mode mode,
                       fl_error *error);
void fl_sqlite_disconnect(fl_sqlite_connection *connection);

bool fl_sqlite_execute(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                       void *context, uint64_t *changed, fl_error *error);
bool fl_sqlite_run_script(fl_sqlite_connection *connection, const char *script, fl_error *error);
