#include "triage/sql/postgres/locks.h"

#include "triage/sql/postgres/statements.h"

static bool keep_answer(void *context, const fl_sql_value *columns) {
    *(bool *)context = columns[0].number != 0;
    return true;
}

/* After a failure nobody knows which locks the session has, so it is ended. */
static bool ask(fl_postgres_locks *locks, const char *question, const fl_lock *lock, bool *answer,
                fl_error *error) {
    bool ok = fl_postgres_execute(&locks->connection.base,
                                  FL_SQL(question, fl_sql_number(lock->key >> 1)), keep_answer,
                                  answer, NULL, error);
    if (!ok) {
        fl_postgres_disconnect(&locks->connection);
    }
    return ok;
}

static bool keep_connected(fl_postgres_locks *locks, fl_error *error) {
    if (locks->connection.handle && fl_postgres_run_script(&locks->connection, "SELECT", NULL)) {
        return true;
    }
    fl_postgres_disconnect(&locks->connection);
    fl_map_clear(&locks->held);
    locks->session++;
    return fl_postgres_connect(&locks->connection, locks->url, error);
}

static bool take(fl_postgres_locks *locks, fl_lock *lock, fl_error *error) {
    bool is_granted = false;
    bool ok = (fl_map_put(&locks->held, lock->key, true) || fl_fail_memory(error)) &&
              ask(locks, "SELECT pg_try_advisory_lock($1)", lock, &is_granted, error);
    if (ok && is_granted) {
        lock->session = locks->session;
    } else {
        fl_map_remove(&locks->held, lock->key);
    }
    return ok;
}

bool fl_postgres_try_lock(fl_postgres_locks *locks, fl_lock *lock, fl_error *error) {
    pthread_mutex_lock(&locks->mutex);
    bool ok = keep_connected(locks, error);
    if (lock->session != locks->session) {
        lock->session = 0;
    }
    ok = ok && (fl_map_get(&locks->held, lock->key) || take(locks, lock, error));
    pthread_mutex_unlock(&locks->mutex);
    return ok;
}

void fl_postgres_unlock(fl_postgres_locks *locks, const fl_lock *lock) {
    pthread_mutex_lock(&locks->mutex);
    if (locks->connection.handle && lock->session == locks->session) {
        bool was_held;
        ask(locks, "SELECT pg_advisory_unlock($1)", lock, &was_held, NULL);
        fl_map_remove(&locks->held, lock->key);
    }
    pthread_mutex_unlock(&locks->mutex);
}

void fl_postgres_locks_free(fl_postgres_locks *locks) {
    fl_postgres_disconnect(&locks->connection);
    fl_map_free(&locks->held);
    pthread_mutex_destroy(&locks->mutex);
}
