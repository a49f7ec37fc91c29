/* One connection to PostgreSQL, with its prepared statements. For one thread at a time. No call
 * waits without a limit, and a connection that breaks or falls silent is closed. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "triage/sql/driver.h"

#include <libpq-fe.h>

enum { FL_POSTGRES_WAIT_MS = 12000 };

/* A zeroed one is closed. */
typedef struct {
    fl_sql base;
    PGconn *handle;
    fl_map prepared; /* the hashes that name its statements */
    fl_arena scratch;
} fl_postgres_connection;

bool fl_postgres_check_url(const char *url, fl_error *error);

bool fl_postgres_connect(fl_postgres_connection *connection, const char *url, fl_error *error);
void fl_postgres_disconnect(fl_postgres_connection *connection);

/* Waits for the answer to what was sent, unless `is_sent` says that sending failed. NULL on
 * failure; else the caller clears it. */
PGresult *fl_postgres_await(fl_postgres_connection *connection, bool is_sent, fl_error *error);

bool fl_postgres_run_script(fl_postgres_connection *connection, const char *script,
                            fl_error *error);
