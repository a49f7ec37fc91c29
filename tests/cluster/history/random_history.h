/* Seeded events, sessions and filters, from few and awkward values so that they often meet. */
#pragma once

#include "support.h"

#include "triage/events/event_store.h"

enum { EVENT_COUNT = 1500, PROJECT_COUNT = 2, MOST_FILTERED_GROUPS = 4 };
enum { HOUR_MS = 3600000, DAY_MS = 24 * HOUR_MS, SPAN_MS = 9 * DAY_MS };

#define START_MS ((uint64_t)20000 * DAY_MS)

uint64_t any_hour(void);
fl_uuid any_image_id(void);
fl_event_filter any_filter(fl_arena *arena);

/* Another reading each time. Its project, id, release, arrival and original stay. */
fl_event event_number(size_t number, fl_arena *arena);
/* Events from that number on, with their attachments, and updates to sessions. */
fl_event_batch any_batch(size_t first, size_t count, fl_arena *arena);
