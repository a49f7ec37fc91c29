/* The stack that an event is grouped by. */
#pragma once

#include "report/report.h"

/* The exception's, the crashed thread's or the heaviest; with none marked, the thread that sent the
 * event, the main thread or the first. NULL when the one at fault has no frames. */
const fl_stack *fl_stack_to_blame(const fl_report *report);

/* For a path through a tree of samples: how many of its innermost frames most of its thread's
 * samples are not in. Those differ by chance from one report to the next. */
size_t fl_chance_frames(const fl_report *report, const fl_stack *stack);
