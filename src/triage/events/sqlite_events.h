/* The event store in one SQLite file. */
#pragma once

#include "triage/events/event_store.h"

/* Creates or migrates the file. */
fl_event_store *fl_sqlite_events_open(const char *path, fl_error *error);
