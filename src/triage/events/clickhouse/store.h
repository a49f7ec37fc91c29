/* The functions of event_store.h, on ClickHouse. */
#pragma once

#include "triage/events/clickhouse/client.h"

typedef struct {
    fl_event_store base;
    fl_clickhouse *client;
    /* How far back ids are looked for, and until when that holds. */
    _Atomic uint64_t reach_ms, reach_expiry_ms;
} fl_clickhouse_events;

static inline fl_clickhouse *fl_clickhouse_of(fl_event_store *self) {
    return ((fl_clickhouse_events *)self)->client;
}

/* What the column `user_digest` holds. */
bool fl_clickhouse_user_digest(fl_str user, uint64_t *digest, fl_error *error);

bool fl_clickhouse_keep_unknown(fl_event_store *self, fl_event *events, size_t *count,
                                fl_error *error);
bool fl_clickhouse_add(fl_event_store *self, const fl_event_batch *batch, fl_error *error);
bool fl_clickhouse_revise(fl_event_store *self, const fl_event *events, size_t count,
                          fl_error *error);
bool fl_clickhouse_trim(fl_event_store *self, fl_retention retention, uint64_t now_ms,
                        fl_error *error);
bool fl_clickhouse_delete_release(fl_event_store *self, uint64_t project, fl_str release,
                                  uint64_t *event_count, fl_error *error);
bool fl_clickhouse_delete_project(fl_event_store *self, uint64_t project, fl_error *error);
