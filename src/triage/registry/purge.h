/* Deleting a release from both the event store and the registry. */
#pragma once

#include "triage/events/event_store.h"
#include "triage/registry/registry.h"

/* Afterwards no issue begins or ends with it, so that a mistaken "99.0" hides no regression. The
 * registry goes last, and so still lists a release whose deletion has to be tried again. */
bool fl_purge_release(fl_registry *registry, fl_event_store *events, uint64_t project, fl_str name,
                      uint64_t *event_count, fl_error *error);
