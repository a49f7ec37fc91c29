/* What a kind of database supplies. Its own structures begin with these. */
#pragma once

#include "triage/sql/sql.h"

typedef struct {
    fl_sql *(*begin)(fl_database *database, fl_sql_mode mode, fl_error *error);
    /* `visit` may be NULL. */
    bool (*execute)(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                    void *context, uint64_t *changed, fl_error *error);
    /* Commits unless the transaction has failed, and says whether it did. */
    bool (*end)(fl_sql *sql, fl_error *error);
    void (*close)(fl_database *database);
} fl_sql_driver;

struct fl_database {
    const fl_sql_driver *driver;
};

struct fl_sql {
    fl_database *database;
    bool has_failed;
    fl_error failure;
};
