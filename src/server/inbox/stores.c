#include "server/inbox/stores.h"

#include "base/file.h"
#include "server/data_folder.h"
#include "server/inbox/kafka_options.h"
#include "server/shared/sharing.h"
#include "store/layout.h"
#include "triage/events/clickhouse_events.h"
#include "triage/events/sqlite_events.h"
#include "triage/queue/sqlite_queue.h"
#include "triage/registry/registry.h"

#include <sys/stat.h>

static const char *path_of(fl_settings *settings, const char *name) {
    return fl_arena_printf(&settings->arena, "%s/" FL_INBOX_FOLDER "%s%s", settings->data,
                           *name ? "/" : "", name)
        .ptr;
}

/* Reports and accounts are nobody else's business. */
static bool make_private_folder(const char *path, fl_error *error) {
    return fl_make_folders(path, error) &&
           (chmod(path, S_IRWXU) == 0 || fl_fail_errno(error, path));
}

static fl_event_store *open_events(const fl_settings *settings, const char *path, fl_error *error) {
    fl_clickhouse_options options = {settings->clickhouse.url, settings->clickhouse.database,
                                     settings->clickhouse.user, settings->clickhouse.password,
                                     settings->clickhouse.cluster};
    return options.url ? fl_clickhouse_events_open(&options, error)
                       : fl_sqlite_events_open(path, error);
}

static fl_registry *open_registry(const fl_settings *settings, const char *path, fl_error *error) {
    if (settings->postgres.url && !settings->clickhouse.url && fl_is_file(path)) {
        fl_error_set(error,
                     "%s: the events here belong to this registry, not to PostgreSQL's: move both "
                     "with `faultline migrate`, or use another data folder",
                     path);
        return NULL;
    }
    return settings->postgres.url ? fl_postgres_registry_open(settings->postgres.url, error)
                                  : fl_registry_open(path, error);
}

static fl_queue *open_queue(fl_inbox *inbox, const fl_settings *settings, const char *path,
                            fl_error *error) {
    if (!settings->kafka.brokers) {
        return fl_sqlite_queue_open(path, settings->queue_max_size, error);
    }
    if (settings->s3.bucket && !(inbox->queue_bucket = fl_open_bucket_of(settings, error))) {
        return NULL;
    }
    fl_kafka_options options = fl_kafka_options_of(settings);
    options.bucket = inbox->queue_bucket;
    return fl_kafka_queue_open(&options, error);
}

bool fl_inbox_open_stores(fl_inbox *inbox, fl_settings *settings, fl_error *error) {
    inbox->folder = path_of(settings, "");
    const char *registry = path_of(settings, FL_REGISTRY_FILE);
    const char *events = path_of(settings, FL_EVENTS_FILE);
    const char *queue = path_of(settings, FL_QUEUE_FILE);
    if (!inbox->folder || !registry || !events || !queue) {
        return fl_fail_memory(error);
    }
    return make_private_folder(inbox->folder, error) &&
           (inbox->registry = open_registry(settings, registry, error)) &&
           (settings->roles == FL_NODE_INGEST ||
            (inbox->events = open_events(settings, events, error))) &&
           (inbox->queue = open_queue(inbox, settings, queue, error));
}

void fl_inbox_close_queue(fl_inbox *inbox) {
    if (inbox->queue) {
        inbox->queue->close(inbox->queue);
        inbox->queue = NULL;
    }
}

void fl_inbox_close_stores(fl_inbox *inbox) {
    fl_inbox_close_queue(inbox);
    fl_bucket_close(inbox->queue_bucket);
    if (inbox->events) {
        inbox->events->close(inbox->events);
    }
    if (inbox->registry) {
        fl_database_close(inbox->registry);
    }
}
