/* A relational database, with no word of which. */
#pragma once

#include "triage/sql/statement.h"

/* Starts a transaction on a connection that is the caller's alone until it ends. Writers take
 * turns, and readers wait for nobody. NULL on failure, which the next three accept. */
fl_sql *fl_sql_begin(fl_database *database, fl_sql_mode mode, fl_error *error);

/* After a failure these do nothing, so a caller checks once, at the end. `run` gives the number of
 * rows that changed. */
uint64_t fl_sql_run(fl_sql *sql, fl_sql_statement statement);
void fl_sql_each(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit, void *context);

/* Commits durably, or else rolls back and gives the first failure. */
bool fl_sql_end(fl_sql *sql, fl_error *error);

/* Makes the transaction fail, unless it has already. */
void fl_sql_abandon(fl_sql *sql, const char *reason);
bool fl_sql_has_failed(const fl_sql *sql);

/* The first column of the first row, or 0. */
uint64_t fl_sql_first_number(fl_sql *sql, fl_sql_statement statement);

void fl_database_close(fl_database *database);
