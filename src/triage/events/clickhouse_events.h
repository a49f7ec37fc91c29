/* The event store on ClickHouse, which any number of nodes may share. */
#pragma once

#include "base/buffer.h"
#include "triage/events/event_store.h"

/* All but the URL may be NULL or empty. They must outlive the store. */
typedef struct {
    const char *url, *database, *user, *password;
    const char *cluster; /* on which to create replicated tables */
} fl_clickhouse_options;

/* Connects at first use, and makes the tables then, so the server may be away for now. */
fl_event_store *fl_clickhouse_events_open(const fl_clickhouse_options *options, fl_error *error);

/* Whether the server answers, and has a schema that this version can use. */
bool fl_clickhouse_events_check(fl_event_store *store, fl_error *error);
