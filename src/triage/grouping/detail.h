/* The JSON that an event's page shows. It is stored, so members may be added but not changed. */
#pragma once

#include "base/buffer.h"
#include "triage/grouping/key.h"

void fl_put_detail(fl_buffer *out, fl_report *report, const fl_cause *cause, const fl_key *key,
                   const fl_event *event);
