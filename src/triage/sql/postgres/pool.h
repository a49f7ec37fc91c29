/* The connections on which transactions run, each made when it is first needed. Thread-safe. */
#pragma once

#include "triage/sql/postgres/connection.h"

#include <pthread.h>

enum { FL_POSTGRES_POOL_SIZE = 8 };

typedef struct {
    const char *url;
    pthread_mutex_t mutex;
    pthread_cond_t released;
    fl_postgres_connection connections[FL_POSTGRES_POOL_SIZE];
    bool is_claimed[FL_POSTGRES_POOL_SIZE];
    uint64_t paused_until_ms;
    fl_error cause_of_pause;
} fl_postgres_pool;

/* A connection on which `opening` has just been run, or NULL. */
fl_postgres_connection *fl_postgres_claim(fl_postgres_pool *pool, const char *opening,
                                          fl_error *error);
/* Rolls back a transaction that is still open. */
void fl_postgres_release(fl_postgres_pool *pool, fl_postgres_connection *connection);

void fl_postgres_pool_free(fl_postgres_pool *pool);
