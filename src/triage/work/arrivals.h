/* Processing one batch from the queue. */
#pragma once

#include "triage/work/plant.h"

typedef struct {
    uint64_t events, failures; /* those that could and could not be read */
    uint64_t bytes;
    bool wants_fetch; /* a source may have symbols that some event lacks */
} fl_arrivals;

/* Reads, symbolicates, groups and stores. A message that cannot be read is stored with the reason,
 * so false means that the stores failed. Doing it twice is harmless. */
bool fl_store_arrivals(const fl_plant *plant, const fl_message_batch *batch, fl_arrivals *arrivals,
                       fl_error *error);
