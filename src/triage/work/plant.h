/* What the pipeline's threads work with. */
#pragma once

#include "triage/events/event_store.h"
#include "triage/queue/queue.h"
#include "triage/registry/registry.h"
#include "triage/work/reader.h"

/* After so many interruptions an event is taken to be their cause. A kill may hit the same one by
 * chance, but hardly that often. */
enum { FL_MAX_FAILED_ATTEMPTS = 3 };

typedef struct {
    const char *folder; /* the inbox's own */
    fl_queue *queue;
    fl_event_store *events;
    fl_registry *registry;
    fl_symbol_places symbols;
    /* Told of work that failed and will be tried again. `what` is fixed text. */
    void (*complain)(const char *what, const fl_error *error);
} fl_plant;
