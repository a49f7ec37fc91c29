/* A database in one SQLite file. */
#pragma once

#include "triage/sql/driver.h"

/* Creates or migrates the file. One of a later version is refused. Errors name the file. */
fl_database *fl_sqlite_open(const char *path, fl_migrations migrations, fl_error *error);

/* For a transaction that adds in bulk: makes it fail on a disk that is all but full. The rest is
 * kept for signing in and for deleting, which need some room too. */
void fl_sqlite_require_room(fl_sql *sql);

/* Gives free pages and the log's room back to the file system, in steps that need little room
 * themselves. Call it outside any transaction. */
bool fl_sqlite_shrink(fl_database *database, fl_error *error);

/* Writes the database as it is at one moment to a new file, while others may go on writing. */
bool fl_sqlite_copy(const char *path, const char *destination, fl_error *error);
