/* Periods that end with the present hour or, when they are long, with the present day in UTC. */
#pragma once

#include "triage/events/query.h"

#define FL_HOUR_MS UINT64_C(3600000)
#define FL_DAY_MS (24 * FL_HOUR_MS)

uint64_t fl_period_start(uint64_t length_ms);

/* The steps from that time to now, few enough for a chart. It has no counts yet. */
fl_timeline fl_timeline_since(uint64_t since_ms);
