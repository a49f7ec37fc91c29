/* A mistake as it was caught: plain data that refers to no object, so it can be kept. */
#pragma once

#include "guard/report/trace.h"

enum { FL_CATCH_FRAMES = 128, FL_CATCH_MESSAGE = 768 };

typedef struct {
    const char *kind, *related_title; /* constants; the title is NULL without a related stack */
    char message[FL_CATCH_MESSAGE];
    uintptr_t frames[FL_CATCH_FRAMES];
    size_t frame_count;
    size_t culprit; /* the index of the app's first frame, or 0 if it has none */
    fl_trace related;
} fl_catch;
