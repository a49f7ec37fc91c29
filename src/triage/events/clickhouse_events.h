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

/* The count of an event that is gone. Of `event`, the user and what only a kept event has are not
 * read. Its id must be its own, and the same each time that it is added. */
typedef struct {
    fl_event event;
    uint64_t user_digest; /* the first 16 digits of the id's SHA-256, as a number; 0 for none */
} fl_event_count;

/* Likewise. Those with one id are one session: it has the first one's start, weight, release and
 * environment, the first user, and the greatest `crashed_weight`. */
typedef struct {
    fl_app_session session; /* whose outcome says whether its user met a crash */
    uint64_t user_digest, crashed_weight, received_ms;
} fl_session_count;

/* For what comes from another store. Adding one twice changes nothing. */
bool fl_clickhouse_add_event_counts(fl_event_store *store, const fl_event_count *counts,
                                    size_t count, fl_error *error);
bool fl_clickhouse_add_session_counts(fl_event_store *store, const fl_session_count *counts,
                                      size_t count, fl_error *error);
