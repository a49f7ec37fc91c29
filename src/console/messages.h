/* What the programs say on stderr. Each message is one line that begins with "faultline: ". */
#pragma once

#include "base/error.h"

/* An error and a warning. Both end with the advice that goes with their cause. */
FL_PRINTF(1) void fl_complain(const char *format, ...);
FL_PRINTF(1) void fl_warn(const char *format, ...);

/* Progress, a total, or anything else that needs no advice. */
FL_PRINTF(1) void fl_note(const char *format, ...);
