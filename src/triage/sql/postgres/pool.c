#include "triage/sql/postgres/pool.h"

#include "base/clock.h"

enum { SLOW_FAILURE_MS = 2000, PAUSE_MS = 2000 };

static fl_postgres_connection *wait_for_free(fl_postgres_pool *pool, fl_error *error) {
    uint64_t now = fl_now_ms();
    for (uint64_t deadline = now + FL_POSTGRES_WAIT_MS; now < deadline; now = fl_now_ms()) {
        if (now < pool->paused_until_ms) {
            fl_error_set(error, "%s", pool->cause_of_pause.message);
            return NULL;
        }
        for (size_t i = 0; i < FL_POSTGRES_POOL_SIZE; i++) {
            if (!pool->is_claimed[i]) {
                pool->is_claimed[i] = true;
                return &pool->connections[i];
            }
        }
        fl_wait_ms(&pool->released, &pool->mutex, deadline - now);
    }
    fl_error_set(error, "PostgreSQL: all %d connections stayed busy", FL_POSTGRES_POOL_SIZE);
    return NULL;
}

static bool has_been_slow(uint64_t started_ms) {
    return fl_now_ms() - started_ms >= SLOW_FAILURE_MS;
}

/* A connection may have broken while it was idle. That shows at once, and it is made anew. */
static bool open_with(fl_postgres_connection *connection, const char *url, const char *opening,
                      uint64_t started_ms, fl_error *error) {
    if (connection->handle) {
        bool ok = fl_postgres_run_script(connection, opening, error);
        if (connection->handle || has_been_slow(started_ms)) {
            return ok;
        }
    }
    return fl_postgres_connect(connection, url, error) &&
           fl_postgres_run_script(connection, opening, error);
}

/* A server that is silent would cost each caller in turn the whole wait, so for a while they fail
 * at once. One that refuses costs nothing to ask again. */
static void pause_after(fl_postgres_pool *pool, const fl_error *cause) {
    pthread_mutex_lock(&pool->mutex);
    pool->paused_until_ms = fl_now_ms() + PAUSE_MS;
    pool->cause_of_pause = *cause;
    pthread_mutex_unlock(&pool->mutex);
}

fl_postgres_connection *fl_postgres_claim(fl_postgres_pool *pool, const char *opening,
                                          fl_error *error) {
    pthread_mutex_lock(&pool->mutex);
    fl_postgres_connection *connection = wait_for_free(pool, error);
    pthread_mutex_unlock(&pool->mutex);
    uint64_t started_ms = fl_now_ms();
    fl_error cause;
    if (!connection || open_with(connection, pool->url, opening, started_ms, &cause)) {
        return connection;
    }
    if (!connection->handle && has_been_slow(started_ms)) {
        pause_after(pool, &cause);
    }
    fl_postgres_release(pool, connection);
    fl_error_set(error, "%s", cause.message);
    return NULL;
}

void fl_postgres_release(fl_postgres_pool *pool, fl_postgres_connection *connection) {
    if (connection->handle && PQtransactionStatus(connection->handle) != PQTRANS_IDLE &&
        !fl_postgres_run_script(connection, "ROLLBACK", NULL)) {
        fl_postgres_disconnect(connection);
    }
    pthread_mutex_lock(&pool->mutex);
    pool->is_claimed[connection - pool->connections] = false;
    pthread_cond_broadcast(&pool->released);
    pthread_mutex_unlock(&pool->mutex);
}

void fl_postgres_pool_free(fl_postgres_pool *pool) {
    for (size_t i = 0; i < FL_POSTGRES_POOL_SIZE; i++) {
        fl_postgres_disconnect(&pool->connections[i]);
    }
    pthread_cond_destroy(&pool->released);
    pthread_mutex_destroy(&pool->mutex);
}
