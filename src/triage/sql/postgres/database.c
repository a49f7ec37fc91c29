#include "triage/sql/postgres.h"

#include "triage/sql/postgres/locks.h"
#include "triage/sql/postgres/pool.h"
#include "triage/sql/postgres/statements.h"
#include "triage/sql/sql.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    fl_database base;
    char *url;
    fl_migrations migrations;
    atomic_bool is_migrated;
    fl_postgres_pool pool;
    fl_postgres_locks locks;
} postgres_database;

/* Writers take turns at an advisory lock, and each then sees all that those before it wrote. So
 * what one reads stays true until it commits, as in SQLite. Keys in two parts are apart from those
 * of named locks. */
static const char *const openings[] = {
    [FL_SQL_READ] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    [FL_SQL_WRITE] =
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(17996, 1)"};

static fl_sql *open_transaction(postgres_database *database, fl_sql_mode mode, fl_error *error) {
    fl_postgres_connection *connection = fl_postgres_claim(&database->pool, openings[mode], error);
    if (!connection) {
        return NULL;
    }
    connection->base = (fl_sql){.database = &database->base};
    return &connection->base;
}

static void run_script(fl_sql *sql, const char *script) {
    if (!fl_sql_has_failed(sql)) {
        sql->has_failed =
            !fl_postgres_run_script((fl_postgres_connection *)sql, script, &sql->failure);
    }
}

/* All steps are one writer's turn, so of many processes that start together one makes them. */
static bool migrate(postgres_database *database, fl_error *error) {
    fl_migrations migrations = database->migrations;
    fl_sql *sql = open_transaction(database, FL_SQL_WRITE, error);
    if (fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT to_regclass('schema_versions') IS NULL"))) {
        run_script(sql, "CREATE TABLE schema_versions (version BIGINT PRIMARY KEY)");
    }
    uint64_t version =
        fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT max(version) FROM schema_versions"));
    if (version > migrations.count) {
        fl_error refusal;
        fl_error_set(&refusal,
                     "PostgreSQL: a later Faultline wrote this database (schema %" PRIu64
                     "; this one knows %zu)",
                     version, migrations.count);
        fl_sql_abandon(sql, refusal.message);
    }
    for (; version < migrations.count; version++) {
        run_script(sql, migrations.scripts[version]);
        fl_sql_run(sql,
                   FL_SQL("INSERT INTO schema_versions VALUES ($1)", fl_sql_number(version + 1)));
    }
    return fl_sql_end(sql, error);
}

static fl_sql *begin(fl_database *base, fl_sql_mode mode, fl_error *error) {
    postgres_database *database = (postgres_database *)base;
    if (!database->is_migrated) {
        if (!migrate(database, error)) {
            return NULL;
        }
        database->is_migrated = true;
    }
    return open_transaction(database, mode, error);
}

static bool end(fl_sql *sql, fl_error *error) {
    fl_postgres_connection *connection = (fl_postgres_connection *)sql;
    bool is_committed = !sql->has_failed && fl_postgres_run_script(connection, "COMMIT", error);
    fl_postgres_release(&((postgres_database *)sql->database)->pool, connection);
    return is_committed;
}

static bool try_lock(fl_lock *lock, fl_error *error) {
    return fl_postgres_try_lock(&((postgres_database *)lock->database)->locks, lock, error);
}

static void unlock(fl_lock *lock) {
    fl_postgres_unlock(&((postgres_database *)lock->database)->locks, lock);
}

static void close_database(fl_database *base) {
    postgres_database *database = (postgres_database *)base;
    fl_postgres_locks_free(&database->locks);
    fl_postgres_pool_free(&database->pool);
    free(database->url);
    free(database);
}

static const fl_sql_driver driver = {.begin = begin,
                                     .execute = fl_postgres_execute,
                                     .end = end,
                                     .close = close_database,
                                     .try_lock = try_lock,
                                     .unlock = unlock};

fl_database *fl_postgres_open(const char *url, fl_migrations migrations, fl_error *error) {
    if (!fl_postgres_check_url(url, error)) {
        return NULL;
    }
    postgres_database *database = malloc(sizeof *database);
    char *kept_url = strdup(url);
    if (!database || !kept_url) {
        free(database);
        free(kept_url);
        fl_fail_memory(error);
        return NULL;
    }
    *database = (postgres_database){.base.driver = &driver,
                                    .url = kept_url,
                                    .migrations = migrations,
                                    .pool = {.url = kept_url,
                                             .mutex = PTHREAD_MUTEX_INITIALIZER,
                                             .released = PTHREAD_COND_INITIALIZER},
                                    .locks = {.url = kept_url, .mutex = PTHREAD_MUTEX_INITIALIZER}};
    return &database->base;
}
