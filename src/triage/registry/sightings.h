/* What arriving events do to the registry: new releases, new issues, regressions, and the alerts
 * for those. Tell it before the event store, so that no stored group is without an issue. Telling
 * it twice is harmless, and what changes nothing writes nothing. */
#pragma once

#include "triage/events/event_store.h"
#include "triage/registry/registry.h"

/* What belongs to a deleted project is passed over. */
bool fl_registry_note_batch(fl_registry *registry, const fl_event_batch *batch, fl_error *error);

/* Stored events have been read again, and `events[i]` was in `former_groups[i]`. An issue that this
 * opens takes over the status of the former one, and is not announced. */
bool fl_registry_note_revisions(fl_registry *registry, const fl_event *events,
                                const fl_group *former_groups, size_t count, fl_error *error);
