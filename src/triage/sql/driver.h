/* What a kind of database supplies. Its own structures begin with these. */
#pragma once

#include "triage/sql/lock_state.h"

/* Script N takes the schema from version N to N + 1. A released one never changes. */
typedef struct {
    const char *const *scripts;
    size_t count;
} fl_migrations;

typedef struct {
    fl_sql *(*begin)(fl_database *database, fl_sql_mode mode, fl_error *error);
    /* `visit` may be NULL. */
    bool (*execute)(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                    void *context, uint64_t *changed, fl_error *error);
    /* Commits unless the transaction has failed, and says whether it did. */
    bool (*end)(fl_sql *sql, fl_error *error);
    void (*close)(fl_database *database);
    /* NULL where there is one process. The first leaves the lock's session set if it is held. */
    bool (*try_lock)(fl_lock *lock, fl_error *error);
    void (*unlock)(fl_lock *lock);
} fl_sql_driver;

struct fl_database {
    const fl_sql_driver *driver;
};

struct fl_sql {
    fl_database *database;
    bool has_failed;
    fl_error failure;
};
