/* The inbox's small, relational part: projects, releases, issues, accounts and alerts. Its SQL is
 * common to SQLite and PostgreSQL, but for the schema. Every function may be called from any
 * thread, and may wait. False is a failure of the database; what is not found is left zeroed. */
#pragma once

#include "base/arena.h"
#include "triage/sql/sql.h"

typedef fl_database fl_registry;

/* A new one has project 1. Close it with fl_database_close. */
fl_registry *fl_registry_open(const char *path, fl_error *error);

/* The same in PostgreSQL. `url` is libpq's, and only its form is checked here: the first use
 * connects, and makes the schema. */
fl_registry *fl_postgres_registry_open(const char *url, fl_error *error);
