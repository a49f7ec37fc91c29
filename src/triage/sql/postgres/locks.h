/* A process's locks: advisory ones, all held by one connection of their own. Thread-safe. */
#pragma once

#include "triage/sql/postgres/connection.h"

#include <pthread.h>

typedef struct {
    const char *url;
    pthread_mutex_t mutex;
    fl_postgres_connection connection;
    uint64_t session; /* counts the connections made */
    fl_map held;      /* PostgreSQL would grant these to the same session again */
} fl_postgres_locks;

bool fl_postgres_try_lock(fl_postgres_locks *locks, fl_lock *lock, fl_error *error);
void fl_postgres_unlock(fl_postgres_locks *locks, const fl_lock *lock);
void fl_postgres_locks_free(fl_postgres_locks *locks);
