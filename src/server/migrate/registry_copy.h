/* Copying an SQLite registry into PostgreSQL, row for row. A failure is that of a transaction. */
#pragma once

#include "triage/sql/sql.h"

/* The same for the same rows, in either kind of database. */
uint64_t fl_registry_checksum(fl_sql *sql);

/* Whether nobody has changed it since it was made. */
bool fl_registry_is_new(fl_sql *sql);

/* Replaces all that `to` has, and reads it back. No id that `from` gave out is given again. */
void fl_registry_copy(fl_sql *from, fl_sql *to);
