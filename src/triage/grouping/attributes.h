/* The parts of an event that are listed, searched and filtered by. */
#pragma once

#include "triage/grouping/key.h"

/* Fills what fl_description promises, with its text in `arena`. Sets the report's `failure` when
 * out of memory. */
void fl_fill_event(fl_report *report, const fl_cause *cause, const fl_key *key, fl_arena *arena,
                   fl_event *event);
