/* What the inbox asks of an event store, whichever kind it is. */
#pragma once

#include "triage/events/event_store.h"

/* Adds a few events, with tags, stacks and lacking images, and their sessions, to project 1. */
bool fuzz_fill_store(fl_event_store *store, fl_error *error);

/* Does one thing with the store, and reads all of the answer. `choice` says which thing, and with
 * which filter. */
void fuzz_use_store(fl_event_store *store, uint8_t choice);
