/* Running a statement on a connection. Values go both ways in PostgreSQL's binary form. */
#pragma once

#include "triage/sql/postgres/connection.h"

bool fl_postgres_execute(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                         void *context, uint64_t *changed, fl_error *error);
