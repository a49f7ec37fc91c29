/* A database in PostgreSQL, which many processes share. Text is bound as BYTEA, since TEXT refuses
 * NUL and what is not UTF-8, and numbers as BIGINT. */
#pragma once

#include "triage/sql/driver.h"

/* Checks only the form of `url`. The first transaction connects, and creates or migrates the
 * schema; one of a later version is refused. No error repeats a password. */
fl_database *fl_postgres_open(const char *url, fl_migrations migrations, fl_error *error);
