/* A database in one SQLite file. */
#pragma once

#include "triage/sql/sql.h"

/* Script N takes the schema from version N to N + 1. A released one never changes. */
typedef struct {
    const char *const *scripts;
    size_t count;
} fl_migrations;

/* Creates or migrates the file. One of a later version is refused. Errors name the file. */
fl_database *fl_sqlite_open(const char *path, fl_migrations migrations, fl_error *error);
