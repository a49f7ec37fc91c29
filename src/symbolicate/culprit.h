/* The stack, and the frame in it, to blame for a report. */
#pragma once

#include "report/report.h"

/* The exception's own backtrace, else the crashed thread, else the heaviest stack. May be NULL. */
const fl_stack *fl_blamed_stack(const fl_report *report);

/* False for the system's images, and for the runtimes and crash reporters that apps carry. */
bool fl_is_in_own_image(const fl_report *report, const fl_frame *frame);

/* Whether a source file came with the compiler or its SDK. */
bool fl_is_toolchain_path(fl_str path);

/* Sets the diagnosis's frame to the stack's first in the user's own code, if it has one. */
void fl_find_culprit(const fl_report *report, const fl_stack *stack, fl_diagnosis *diagnosis);
