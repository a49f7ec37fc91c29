/* Which of a batch's events and sessions would change the registry. Most would not, and finding
 * that out takes few statements and no writer's turn. */
#pragma once

#include "base/vec.h"
#include "triage/events/event_store.h"
#include "triage/registry/registry.h"

typedef struct {
    uint64_t project;
    fl_group group;
    fl_str release;
    const fl_event *event; /* NULL for a session */
} fl_sighting;

typedef FL_VEC(fl_sighting) fl_sightings;

/* Appends them in the batch's order, sessions first. Free `news` whatever the result. */
bool fl_registry_find_news(fl_registry *registry, const fl_event_batch *batch, fl_sightings *news,
                           fl_error *error);
