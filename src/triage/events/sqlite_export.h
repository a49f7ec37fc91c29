/* Copying all that an SQLite event store knows of a project into a store of another kind. */
#pragma once

#include "triage/events/event_store.h"

/* Nobody else may write to `from`, and it stays as it is. What has lost its id is given the same
 * one each time, so a copy may be made again. `has_mended` is set if a session's crash or user has
 * outlived the count of its start, and so had to become a session of its own. */
bool fl_sqlite_events_export(fl_event_store *from, uint64_t project, fl_event_store *to,
                             bool *has_mended, fl_error *error);
