#include "triage/sql/sqlite.h"

#include "triage/sql/sql.h"
#include "triage/sql/sqlite_connection.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum { MAX_READERS = 8, RESERVED_BYTES = 32 << 20, RESERVES_IN_SMALL_DISK = 8 };

typedef struct {
    fl_database base;
    char *path;
    pthread_mutex_t lock;
    pthread_cond_t released;
    /* Writers are served in order, so that a busy worker cannot starve a person's request. */
    uint64_t next_turn, current_turn;
    fl_sqlite_connection writer;
    fl_sqlite_connection readers[MAX_READERS]; /* each is opened when first needed */
    bool is_reading[MAX_READERS];
} sqlite_database;

static fl_sqlite_connection *claim_writer(sqlite_database *database) {
    pthread_mutex_lock(&database->lock);
    for (uint64_t turn = database->next_turn++; turn != database->current_turn;) {
        pthread_cond_wait(&database->released, &database->lock);
    }
    pthread_mutex_unlock(&database->lock);
    return &database->writer;
}

static fl_sqlite_connection *claim_reader(sqlite_database *database) {
    pthread_mutex_lock(&database->lock);
    size_t i = 0;
    while (database->is_reading[i]) {
        if (++i == MAX_READERS) {
            pthread_cond_wait(&database->released, &database->lock);
            i = 0;
        }
    }
    database->is_reading[i] = true;
    pthread_mutex_unlock(&database->lock);
    return &database->readers[i];
}

static void release(sqlite_database *database, fl_sqlite_connection *connection) {
    pthread_mutex_lock(&database->lock);
    if (connection == &database->writer) {
        database->current_turn++;
    } else {
        database->is_reading[connection - database->readers] = false;
    }
    pthread_cond_broadcast(&database->released);
    pthread_mutex_unlock(&database->lock);
}

static bool command(fl_sqlite_connection *connection, const char *text, fl_error *error) {
    return fl_sqlite_execute(&connection->base, FL_PLAIN_SQL(text), NULL, NULL, NULL, error);
}

static fl_sql *begin(fl_database *base, fl_sql_mode mode, fl_error *error) {
    sqlite_database *database = (sqlite_database *)base;
    bool writes = mode == FL_SQL_WRITE;
    fl_sqlite_connection *connection = writes ? claim_writer(database) : claim_reader(database);
    if ((connection->handle || fl_sqlite_connect(connection, database->path, mode, error)) &&
        command(connection, writes ? "BEGIN IMMEDIATE" : "BEGIN", error)) {
        return &connection->base;
    }
    release(database, connection);
    return NULL;
}

static bool end(fl_sql *sql, fl_error *error) {
    fl_sqlite_connection *connection = (fl_sqlite_connection *)sql;
    bool is_committed = !sql->has_failed && command(connection, "COMMIT", error);
    /* Some failures, a full disk among them, roll back by themselves. */
    if (!sqlite3_get_autocommit(connection->handle)) {
        command(connection, "ROLLBACK", NULL);
    }
    release((sqlite_database *)sql->database, connection);
    return is_committed;
}

static void close_database(fl_database *base) {
    sqlite_database *database = (sqlite_database *)base;
    for (size_t i = 0; i < MAX_READERS; i++) {
        fl_sqlite_disconnect(&database->readers[i]);
    }
    fl_sqlite_disconnect(&database->writer);
    pthread_cond_destroy(&database->released);
    pthread_mutex_destroy(&database->lock);
    free(database->path);
    free(database);
}

static const fl_sql_driver driver = {
    .begin = begin, .execute = fl_sqlite_execute, .end = end, .close = close_database};

/* All steps are one transaction, so a failure leaves a file that the earlier release opens. */
static bool migrate(sqlite_database *database, fl_migrations migrations, fl_error *error) {
    fl_sql *sql = fl_sql_begin(&database->base, FL_SQL_WRITE, error);
    uint64_t version = fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA user_version"));
    if (version > migrations.count) {
        fl_error refusal;
        fl_error_set(&refusal,
                     "%s: a later Faultline wrote this (schema %" PRIu64 "; this one knows %zu)",
                     database->path, version, migrations.count);
        fl_sql_abandon(sql, refusal.message);
    }
    for (; version < migrations.count && !fl_sql_has_failed(sql); version++) {
        char stamp[48];
        snprintf(stamp, sizeof stamp, "PRAGMA user_version = %" PRIu64, version + 1);
        sql->has_failed =
            !fl_sqlite_run_script(&database->writer, migrations.scripts[version], &sql->failure) ||
            !fl_sqlite_run_script(&database->writer, stamp, &sql->failure);
    }
    return fl_sql_end(sql, error);
}

fl_database *fl_sqlite_open(const char *path, fl_migrations migrations, fl_error *error) {
    sqlite_database *database = calloc(1, sizeof *database);
    if (!database) {
        fl_fail_memory(error);
        return NULL;
    }
    database->base.driver = &driver;
    database->path = strdup(path);
    pthread_mutex_init(&database->lock, NULL);
    pthread_cond_init(&database->released, NULL);
    if (!(database->path || fl_fail_memory(error)) || !migrate(database, migrations, error)) {
        close_database(&database->base);
        return NULL;
    }
    return &database->base;
}

void fl_sqlite_require_room(fl_sql *sql) {
    struct statvfs disk;
    if (fl_sql_has_failed(sql) || statvfs(((sqlite_database *)sql->database)->path, &disk) != 0) {
        return;
    }
    uint64_t size = (uint64_t)disk.f_blocks * disk.f_frsize;
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (room < fl_min(size / RESERVES_IN_SMALL_DISK, RESERVED_BYTES)) {
        fl_sql_abandon(sql, "the data folder's disk is full");
    }
}

/* A reader that is in the way leaves the log as it is until the next time. */
static void empty_log(sqlite_database *database) {
    fl_sqlite_connection *writer = claim_writer(database);
    sqlite3_busy_timeout(writer->handle, 0);
    sqlite3_wal_checkpoint_v2(writer->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(writer->handle, FL_SQLITE_LOCK_WAIT_MS);
    release(database, writer);
}

bool fl_sqlite_shrink(fl_database *database, fl_error *error) {
    for (;;) {
        empty_log((sqlite_database *)database);
        fl_sql *sql = fl_sql_begin(database, FL_SQL_WRITE, error);
        uint64_t before = fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA freelist_count"));
        fl_sql_run(sql, FL_PLAIN_SQL("PRAGMA incremental_vacuum(64)"));
        uint64_t after = fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA freelist_count"));
        bool ok = fl_sql_end(sql, error);
        if (!ok || after == before) {
            return ok;
        }
    }
}

bool fl_sqlite_copy(const char *path, const char *destination, fl_error *error) {
    fl_sqlite_connection source = {0};
    if (!fl_sqlite_connect(&source, path, FL_SQL_READ, error)) {
        return false;
    }
    sqlite3 *copy = NULL;
    sqlite3_backup *backup = sqlite3_open(destination, &copy) == SQLITE_OK
                                 ? sqlite3_backup_init(copy, "main", source.handle, "main")
                                 : NULL;
    /* In one step, because a copy in several starts again whenever somebody writes. */
    int status = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    sqlite3_close(copy);
    fl_sqlite_disconnect(&source);
    return status == SQLITE_DONE ||
           fl_fail(error, "cannot copy %s to %s: %s", path, destination, sqlite3_errstr(status));
}
