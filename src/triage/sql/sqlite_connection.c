#include "triage/sql/sqlite_connection.h"

#include <sys/stat.h>

enum { MAX_COLUMNS = 32 };

/* These count only before the first page is written. Later they would write, and so keep a server
 * from starting on a full disk. A page costs several system calls, and holds about one event. */
static const char new_file_settings[] =
    "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL";
/* Caches are in KiB. fullfsync is what reaches the disk on Darwin. */
static const char writer_settings[] = "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA fullfsync = ON;"
                                      "PRAGMA foreign_keys = ON;"
                                      "PRAGMA secure_delete = FAST;"
                                      "PRAGMA journal_size_limit = 16777216;"
                                      "PRAGMA wal_autocheckpoint = 512;"
                                      "PRAGMA cache_size = -8192";
static const char reader_settings[] = "PRAGMA query_only = ON; PRAGMA cache_size = -2048";

static bool fail(const fl_sqlite_connection *connection, fl_error *error) {
    return fl_fail(error, "%s: %s", connection->path, sqlite3_errmsg(connection->handle));
}

bool fl_sqlite_run_script(fl_sqlite_connection *connection, const char *script, fl_error *error) {
    return sqlite3_exec(connection->handle, script, NULL, NULL, NULL) == SQLITE_OK ||
           fail(connection, error);
}

static bool is_empty(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 0;
}

bool fl_sqlite_connect(fl_sqlite_connection *connection, const char *path, fl_sql_mode mode,
                       fl_error *error) {
    bool writes = mode == FL_SQL_WRITE;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_CREATE : 0);
    connection->path = path;
    bool ok = (sqlite3_open_v2(path, &connection->handle, flags, NULL) == SQLITE_OK &&
               sqlite3_busy_timeout(connection->handle, FL_SQLITE_LOCK_WAIT_MS) == SQLITE_OK) ||
              fail(connection, error);
    ok = ok && (!is_empty(path) || fl_sqlite_run_script(connection, new_file_settings, error)) &&
         fl_sqlite_run_script(connection, writes ? writer_settings : reader_settings, error);
    if (!ok) {
        fl_sqlite_disconnect(connection);
    }
    return ok;
}

void fl_sqlite_disconnect(fl_sqlite_connection *connection) {
    for (size_t i = 0; i < FL_SQLITE_KEPT_STATEMENTS; i++) {
        sqlite3_finalize(connection->prepared[i].handle);
    }
    sqlite3_close(connection->handle);
    *connection = (fl_sqlite_connection){0};
}

/* Statements are known by their text, which callers may build afresh each time. One that is in the
 * middle of its rows is neither reused nor evicted. */
static sqlite3_stmt *prepare(fl_sqlite_connection *connection, const char *text) {
    uint64_t hash = fl_str_hash(fl_str_of(text));
    fl_sqlite_prepared *oldest = NULL;
    for (size_t i = 0; i < FL_SQLITE_KEPT_STATEMENTS; i++) {
        fl_sqlite_prepared *kept = &connection->prepared[i];
        if (kept->handle && kept->text_hash == hash && !sqlite3_stmt_busy(kept->handle) &&
            strcmp(sqlite3_sql(kept->handle), text) == 0) {
            kept->last_use = ++connection->uses;
            return kept->handle;
        }
        if ((!oldest || kept->last_use < oldest->last_use) && !sqlite3_stmt_busy(kept->handle)) {
            oldest = kept;
        }
    }
    if (!oldest) {
        return NULL;
    }
    sqlite3_finalize(oldest->handle);
    *oldest = (fl_sqlite_prepared){.text_hash = hash, .last_use = ++connection->uses};
    sqlite3_prepare_v3(connection->handle, text, -1, SQLITE_PREPARE_PERSISTENT, &oldest->handle,
                       NULL);
    return oldest->handle;
}

static int bind_value(sqlite3_stmt *handle, int place, const fl_sql_value *value) {
    /* SQLite takes a null pointer for NULL, not for an empty value. */
    const char *bytes = value->text.ptr ? value->text.ptr : "";
    switch (value->type) {
    case FL_SQL_NUMBER:
        return sqlite3_bind_int64(handle, place, (sqlite3_int64)value->number);
    case FL_SQL_TEXT:
        return sqlite3_bind_text64(handle, place, bytes, value->text.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case FL_SQL_BYTES:
        return sqlite3_bind_blob64(handle, place, bytes, value->text.len, SQLITE_STATIC);
    case FL_SQL_NULL:
        break;
    }
    return sqlite3_bind_null(handle, place);
}

/* To SQLite "$2" is a name, and names are placed in the order in which they first appear. */
static bool bind_all(const fl_sqlite_connection *connection, sqlite3_stmt *handle,
                     fl_sql_statement statement, fl_error *error) {
    for (int place = sqlite3_bind_parameter_count(handle); place > 0; place--) {
        fl_str name = fl_str_of(sqlite3_bind_parameter_name(handle, place));
        uint64_t number = 0;
        if (!fl_str_to_number(fl_str_drop(name, 1), &number) || number == 0 ||
            number > statement.parameter_count) {
            return fl_fail(error, "no value for %.*s in: %s", FL_STR_ARG(name), statement.text);
        }
        if (bind_value(handle, place, &statement.parameters[number - 1]) != SQLITE_OK) {
            return fail(connection, error);
        }
    }
    return true;
}

static bool read_column(sqlite3_stmt *handle, int column, fl_sql_value *value) {
    *value = (fl_sql_value){.text = FL_NO_STR};
    int type = sqlite3_column_type(handle, column);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        value->type = FL_SQL_NUMBER;
        value->number = (uint64_t)sqlite3_column_int64(handle, column);
    } else if (type != SQLITE_NULL) {
        const char *bytes = sqlite3_column_blob(handle, column);
        size_t size = (size_t)sqlite3_column_bytes(handle, column);
        value->type = type == SQLITE_TEXT ? FL_SQL_TEXT : FL_SQL_BYTES;
        value->text = size ? (fl_str){bytes, size} : FL_NO_STR;
    }
    return value->text.ptr != NULL;
}

static bool visit_row(sqlite3_stmt *handle, fl_sql_row_visitor *visit, void *context,
                      fl_error *error) {
    fl_sql_value columns[MAX_COLUMNS];
    int count = sqlite3_column_count(handle);
    if (count > MAX_COLUMNS) {
        return fl_fail(error, "more than %d columns in: %s", MAX_COLUMNS, sqlite3_sql(handle));
    }
    for (int i = 0; i < count; i++) {
        if (!read_column(handle, i, &columns[i])) {
            return fl_fail_memory(error);
        }
    }
    return visit(context, columns) || fl_fail_memory(error);
}

bool fl_sqlite_execute(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                       void *context, uint64_t *changed, fl_error *error) {
    fl_sqlite_connection *connection = (fl_sqlite_connection *)sql;
    sqlite3_stmt *handle = prepare(connection, statement.text);
    if (!handle) {
        return fail(connection, error);
    }
    bool ok = bind_all(connection, handle, statement, error);
    int status = SQLITE_ROW;
    while (ok && (status = sqlite3_step(handle)) == SQLITE_ROW) {
        /* A statement that the visitor ran may have failed, and left its own message. */
        ok = !visit || (visit_row(handle, visit, context, error) && !sql->has_failed);
    }
    ok = ok && (status == SQLITE_DONE || fail(connection, error));
    if (ok && changed && !sqlite3_stmt_readonly(handle)) {
        *changed = (uint64_t)sqlite3_changes(connection->handle);
    }
    sqlite3_reset(handle);
    sqlite3_clear_bindings(handle);
    return ok;
}
