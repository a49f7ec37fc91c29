/* How many envelopes each project has sent to this process in the current minute. */
#pragma once

#include "base/map.h"

#include <pthread.h>

typedef struct {
    uint64_t per_minute;
    pthread_mutex_t lock;
    uint64_t minute_ends_ms;
    fl_map counts;
} fl_rate_limit;

/* Counts one more. Gives 0 when it may pass, and else the seconds to wait. */
uint64_t fl_rate_limit_count(fl_rate_limit *limit, uint64_t project);
