/* Symbolicating and grouping events again once their symbols have come.
 *
 * A sweep compares what stored events lack with what can be had now. So nobody has to announce
 * symbols, and neither a restart nor an event in flight can make it miss them. */
#pragma once

#include "triage/work/plant.h"

#include <stdatomic.h>

/* When each image that is still lacking was last tried, so that hopeless ones cost little. */
typedef struct {
    fl_map by_image;
    fl_arena arena;
} fl_image_attempts;

typedef struct {
    const fl_plant *plant;
    bool asks_sources; /* rather than the store, which a slow source must not hold up */
    const atomic_bool *is_stopping;
    atomic_uint_fast64_t revised;
    fl_image_attempts attempts;
    uint64_t resting_until_ms;
} fl_sweeper;

void fl_sweep(fl_sweeper *sweeper);
void fl_sweeper_free(fl_sweeper *sweeper);
