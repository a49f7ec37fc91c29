/* Each stage can be repeated. The cluster's registry notes which installation is moving in and how
 * far it has come, so a second run goes on from there, and one with other data is refused. */
#include "server/migrate/migrate.h"

#include "base/clock.h"
#include "server/inbox/stores.h"
#include "server/migrate/backlog.h"
#include "server/migrate/installation.h"
#include "server/migrate/registry_copy.h"
#include "server/shared/adoption.h"
#include "triage/events/sqlite_export.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define NEEDS_NEW "A move needs new databases, in PostgreSQL and in ClickHouse"

enum { TOPIC_WAIT_MS = 10 * 1000 };

/* The last that is complete. These numbers are stored. */
typedef enum { NOT_BEGUN, REGISTRY_MOVED, EVENTS_MOVED, ALL_MOVED } stage;

typedef struct {
    fl_settings *settings;
    fl_installation source;
    fl_inbox cluster;
    stage stage;
} move;

static bool check_settings(const fl_settings *settings, fl_error *error) {
    const char *unset = !settings->postgres.url     ? "postgres.url"
                        : !settings->clickhouse.url ? "clickhouse.url"
                        : !settings->kafka.brokers  ? "kafka.brokers"
                        : !settings->s3.bucket      ? "s3.bucket"
                                                    : NULL;
    return !unset ||
           fl_fail(error, "%s is not set: give the cluster's settings with --config", unset);
}

/* A new topic takes a moment to be made. */
static bool await_queue(fl_queue *queue, fl_error *error) {
    uint64_t deadline = fl_now_ms() + TOPIC_WAIT_MS;
    while (!queue->check(queue, error)) {
        if (fl_now_ms() > deadline) {
            return false;
        }
        sleep(1);
    }
    return true;
}

/* These two are needed last, which may be hours away. */
static bool check_bucket_and_queue(const fl_inbox *cluster, fl_error *error) {
    return fl_bucket_check(cluster->queue_bucket, error) && await_queue(cluster->queue, error);
}

static stage read_stage(const move *self, fl_sql *sql) {
    if (fl_sql_first_number(sql, FL_SQL("SELECT count(*) FROM migration WHERE source <> $1",
                                        fl_sql_number(self->source.fingerprint)))) {
        fl_sql_abandon(sql, "other data has been moved into this cluster, or the data folder has "
                            "changed since. " NEEDS_NEW);
    }
    stage reached = (stage)fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT stage FROM migration"));
    if (reached == NOT_BEGUN && !fl_registry_is_new(sql)) {
        fl_sql_abandon(sql, "this cluster is in use already. " NEEDS_NEW);
    }
    return reached;
}

static bool find_stage(move *self, fl_error *error) {
    fl_sql *sql = fl_sql_begin(self->cluster.registry, FL_SQL_READ, error);
    self->stage = read_stage(self, sql);
    return fl_sql_end(sql, error);
}

static bool note_stage(move *self, stage reached, fl_error *error) {
    fl_sql *sql = fl_sql_begin(self->cluster.registry, FL_SQL_WRITE, error);
    fl_sql_run(sql, FL_SQL("UPDATE migration SET stage = $1", fl_sql_number(reached)));
    return fl_sql_end(sql, error);
}

static bool check_no_events(move *self, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < self->source.projects.count; i++) {
        fl_inventory found;
        ok = fl_inventory_take(self->cluster.events, self->source.projects.items[i].project, &found,
                               error) &&
             (fl_inventory_is_empty(&found) ||
              fl_fail(error, "ClickHouse has events or sessions already. " NEEDS_NEW));
    }
    return ok;
}

static void copy_tokens(const fl_installation *source, fl_sql *to) {
    fl_str admin = fl_str_of(source->admin_token.text);
    if (admin.len) {
        fl_sql_run(to, FL_PLAIN_SQL("DELETE FROM admin_token"));
        fl_sql_run(to, FL_SQL("INSERT INTO admin_token VALUES ($1)", fl_sql_text(admin)));
    }
    for (size_t i = 0; i < source->upload_tokens.count; i++) {
        const fl_upload_token *token = &source->upload_tokens.items[i];
        fl_sql_run(to,
                   FL_SQL("INSERT INTO upload_tokens (digest, name, created) VALUES ($1, $2, $3)",
                          fl_sql_text(fl_str_of(token->digest.text)),
                          fl_sql_text(fl_str_of(token->name)), fl_sql_number(token->created)));
    }
}

/* One transaction, which looks again: somebody may have used the cluster meanwhile. */
static bool move_registry(move *self, fl_error *error) {
    fl_sql *to = fl_sql_begin(self->cluster.registry, FL_SQL_WRITE, error);
    if (read_stage(self, to) == NOT_BEGUN && !fl_sql_has_failed(to)) {
        fl_sql *from = fl_sql_begin(self->source.registry, FL_SQL_READ, error);
        fl_registry_copy(from, to);
        if (!fl_sql_end(from, error)) {
            fl_sql_abandon(to, error->message);
        }
        copy_tokens(&self->source, to);
        fl_sql_run(to,
                   FL_SQL("INSERT INTO migration VALUES ($1, $2)",
                          fl_sql_number(self->source.fingerprint), fl_sql_number(REGISTRY_MOVED)));
    }
    if (!fl_sql_end(to, error)) {
        return false;
    }
    printf("registry: %zu projects with their issues, the accounts and %zu upload tokens\n",
           self->source.projects.count, self->source.upload_tokens.count);
    return true;
}

static bool move_project(move *self, const fl_inventory *wanted, fl_error *error) {
    fl_event_store *to = self->cluster.events;
    bool has_mended = false;
    fl_inventory found;
    if (!fl_sqlite_events_export(self->source.events, wanted->project, to, &has_mended, error) ||
        !fl_inventory_take(to, wanted->project, &found, error) ||
        !fl_inventory_compare(wanted, &found, has_mended, error)) {
        return false;
    }
    printf("project %" PRIu64 ": %" PRIu64 " events counted, %" PRIu64 " kept, %" PRIu64
           " sessions\n",
           found.project, found.of[FL_STOCK_COUNTED_EVENTS], found.of[FL_STOCK_KEPT_EVENTS],
           found.of[FL_STOCK_SESSIONS]);
    return true;
}

static bool move_events(move *self, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < self->source.projects.count; i++) {
        ok = move_project(self, &self->source.projects.items[i], error);
    }
    return ok && note_stage(self, EVENTS_MOVED, error);
}

static bool move_symbols(move *self, fl_error *error) {
    uint64_t count = 0;
    if (!fl_share_whole_store(self->cluster.registry, self->cluster.queue_bucket,
                              self->settings->store, &count, error)) {
        return false;
    }
    printf("symbols: %" PRIu64 " new files from %s\n", count, self->settings->store);
    return true;
}

static bool move_backlog(move *self, fl_error *error) {
    if (!fl_copy_backlog(self->source.queue, self->source.backlog, self->cluster.queue, error)) {
        return false;
    }
    printf("queue: %" PRIu64 " waiting messages\n", self->source.backlog.count);
    return true;
}

/* The backlog is last, so that a worker finds its symbols and cannot change what is checked. */
static bool move_the_rest(move *self, fl_error *error) {
    if (self->stage == ALL_MOVED) {
        puts("This installation has been moved already. Only missing symbols are added.");
        return move_symbols(self, error);
    }
    bool ok = check_bucket_and_queue(&self->cluster, error) &&
              (self->stage >= REGISTRY_MOVED ||
               (check_no_events(self, error) && move_registry(self, error))) &&
              (self->stage >= EVENTS_MOVED || move_events(self, error)) &&
              move_symbols(self, error) && move_backlog(self, error) &&
              note_stage(self, ALL_MOVED, error);
    if (ok) {
        puts("The move is complete. Start the cluster's nodes.");
    }
    return ok;
}

bool fl_migrate(fl_settings *settings, fl_error *error) {
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
    settings->roles = FL_NODE_ALL;
    move self = {.settings = settings};
    bool ok = check_settings(settings, error) &&
              fl_installation_open(&self.source, settings, error) &&
              fl_inbox_open_stores(&self.cluster, settings, error) && find_stage(&self, error) &&
              move_the_rest(&self, error);
    fl_inbox_close_stores(&self.cluster);
    fl_installation_close(&self.source);
    return ok;
}
