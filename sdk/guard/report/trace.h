/* A stack that is kept for a later report. */
#pragma once

#include "guard/report/own_code.h"
#include <stddef.h>
#include <stdint.h>

enum { FL_TRACE_CAPACITY = 32 };

/* Return addresses, innermost first, none of them the guards' own. */
typedef struct {
    size_t count;
    uintptr_t addresses[FL_TRACE_CAPACITY];
} fl_trace;
