#include "triage/events/clickhouse/store.h"

#include "triage/events/clickhouse/reading.h"

#include <stdlib.h>

static void close_store(fl_event_store *self) {
    fl_clickhouse_close(fl_clickhouse_of(self));
    free(self);
}

static const fl_event_store operations = {
    .keep_unknown = fl_clickhouse_keep_unknown,
    .add = fl_clickhouse_add,
    .revise = fl_clickhouse_revise,
    .trim = fl_clickhouse_trim,
    .delete_release = fl_clickhouse_delete_release,
    .delete_project = fl_clickhouse_delete_project,
    .group_totals = fl_clickhouse_group_totals,
    .timeline = fl_clickhouse_timeline,
    .group_timelines = fl_clickhouse_group_timelines,
    .users = fl_clickhouse_users,
    .facets = fl_clickhouse_facets,
    .health = fl_clickhouse_health,
    .list = fl_clickhouse_list,
    .event = fl_clickhouse_event,
    .attachments = fl_clickhouse_attachments,
    .missing = fl_clickhouse_missing,
    .lacking = fl_clickhouse_lacking,
    .close = close_store,
};

fl_event_store *fl_clickhouse_events_open(const fl_clickhouse_options *options, fl_error *error) {
    fl_clickhouse_events *store = malloc(sizeof *store);
    if (!store) {
        fl_fail_memory(error);
        return NULL;
    }
    *store =
        (fl_clickhouse_events){.base = operations, .client = fl_clickhouse_open(options, error)};
    if (!store->client) {
        free(store);
        return NULL;
    }
    return &store->base;
}

bool fl_clickhouse_events_check(fl_event_store *store, fl_error *error) {
    return fl_clickhouse_probe(fl_clickhouse_of(store), error);
}
