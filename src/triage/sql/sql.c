#include "triage/sql/sql.h"

#include "triage/sql/driver.h"

fl_sql *fl_sql_begin(fl_database *database, fl_sql_mode mode, fl_error *error) {
    fl_sql *sql = database->driver->begin(database, mode, error);
    if (sql) {
        *sql = (fl_sql){.database = database};
    }
    return sql;
}

static uint64_t execute(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                        void *context) {
    uint64_t changed = 0;
    if (!fl_sql_has_failed(sql)) {
        sql->has_failed = !sql->database->driver->execute(sql, statement, visit, context, &changed,
                                                          &sql->failure);
    }
    return changed;
}

uint64_t fl_sql_run(fl_sql *sql, fl_sql_statement statement) {
    return execute(sql, statement, NULL, NULL);
}

void fl_sql_each(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                 void *context) {
    execute(sql, statement, visit, context);
}

typedef struct {
    uint64_t number;
    bool is_set;
} first_number;

static bool keep_first_number(void *context, const fl_sql_value *columns) {
    first_number *first = context;
    if (!first->is_set) {
        *first = (first_number){columns[0].number, true};
    }
    return true;
}

uint64_t fl_sql_first_number(fl_sql *sql, fl_sql_statement statement) {
    first_number first = {0};
    fl_sql_each(sql, statement, keep_first_number, &first);
    return first.number;
}

bool fl_sql_has_failed(const fl_sql *sql) {
    return !sql || sql->has_failed;
}

void fl_sql_abandon(fl_sql *sql, const char *reason) {
    if (!fl_sql_has_failed(sql)) {
        sql->has_failed = true;
        fl_error_set(&sql->failure, "%s", reason);
    }
}

bool fl_sql_end(fl_sql *sql, fl_error *error) {
    if (!sql) {
        return false;
    }
    if (sql->has_failed && error) {
        *error = sql->failure;
    }
    return sql->database->driver->end(sql, error);
}

void fl_database_close(fl_database *database) {
    if (database) {
        database->driver->close(database);
    }
}
