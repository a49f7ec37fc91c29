/* The stacks of an event's page, with the one to blame first. */
#pragma once

#include "base/buffer.h"
#include "triage/grouping/key.h"

/* Writes the member "stacks". `blamed` may be NULL. */
void fl_put_detail_stacks(fl_buffer *out, const fl_report *report, const fl_stack *blamed,
                          const fl_key *key);

/* Writes the members "function", "path", "file" and "line". */
void fl_put_detail_place(fl_buffer *out, fl_place place);
