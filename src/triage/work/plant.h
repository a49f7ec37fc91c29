/* What the pipeline's threads work with. */
#pragma once

#include "triage/events/event_store.h"
#include "triage/queue/queue.h"
#include "triage/registry/registry.h"
#include "triage/work/reader.h"

typedef struct {
    const char *folder; /* the inbox's own */
    fl_queue *queue;
    fl_event_store *events;
    fl_registry *registry;
    fl_symbol_places symbols;
    /* Told of work that failed and will be tried again. `what` is fixed text. */
    void (*complain)(const char *what, const fl_error *error);
} fl_plant;
