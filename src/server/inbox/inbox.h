/* What the inbox's routes share. */
#pragma once

#include "server/server.h"
#include "triage/events/event_store.h"
#include "triage/queue/queue.h"
#include "triage/sql/sql.h"

typedef struct fl_inbox {
    const char *folder; /* DATA/inbox */
    fl_queue *queue;
    struct fl_bucket *queue_bucket; /* for what is too large for Kafka */
    fl_event_store *events;         /* NULL on a node that only ingests */
    fl_database *registry;

    struct fl_handler_pool *pool;
    struct fl_pipeline *pipeline; /* NULL on one that is no worker */
    struct fl_readiness *readiness;
    struct fl_courier *courier;
} fl_inbox;

/* Answers the request, and may wait. The arena is emptied when it returns. */
typedef void fl_inbox_handler(fl_server *server, fl_http_request *request, fl_arena *arena);

/* For a route's `handle`: runs `handler` on one of a few threads, or answers 503 when too many
 * requests wait for those. */
void fl_inbox_defer(fl_server *server, fl_http_request *request, fl_inbox_handler *handler);

/* Defines `name`, a route's `handle` that defers to `handler`. */
#define FL_DEFERRED(name, handler)                                                                 \
    static void name(fl_server *server, fl_http_request *request) {                                \
        fl_inbox_defer(server, request, handler);                                                  \
    }
