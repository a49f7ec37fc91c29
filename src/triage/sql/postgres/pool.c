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

/* A server that is silent would cost each caller in turn the whole wait, so for a while they fail
 * at once. One that refuses costs nothing to ask again. */
static bool reconnect(fl_postgres_pool *pool, fl_postgres_connection *connection, fl_error *error) {
    uint64_t started = fl_now_ms();
    fl_error cause;
    if (fl_postgres_connect(connection, pool->url, &cause)) {
        return true;
    }
    if (fl_now_ms() - started >= SLOW_FAILURE_MS) {
        pthread_mutex_lock(&pool->mutex);
        pool->paused_until_ms = fl_now_ms() + PAUSE_MS;
        pool->cause_of_pause = cause;
        pthread_mutex_unlock(&pool->mutex);
    }
    return fl_fail(error, "%s", cause.message);
}

/* A connection may have broken while it was idle. */
static bool open_with(fl_postgres_pool *pool, fl_postgres_connection *connection,
                      const char *opening, fl_error *error) {
    if (connection->handle && fl_postgres_run_script(connection, opening, error)) {
        return true;
    }
    return !connection->handle && reconnect(pool, connection, error) &&
           fl_postgres_run_script(connection, opening, error);
}

fl_postgres_connection *fl_postgres_claim(fl_postgres_pool *pool, const char *opening,
                                          fl_error *error) {
    pthread_mutex_lock(&pool->mutex);
    fl_postgres_connection *connection = wait_for_free(pool, error);
    pthread_mutex_unlock(&pool->mutex);
    if (connection && !open_with(pool, connection, opening, error)) {
        fl_postgres_release(pool, connection);
        return NULL;
    }
    return connection;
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
