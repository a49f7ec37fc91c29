#include "server/dashboard/periods.h"

#include "base/clock.h"

enum { MAX_STEPS = 96 };

static uint64_t steps_in(uint64_t length_ms, uint64_t step_ms) {
    return length_ms / step_ms + (length_ms % step_ms != 0);
}

static uint64_t end_of_present(uint64_t unit_ms) {
    return (fl_wall_ms() / unit_ms + 1) * unit_ms;
}

uint64_t fl_period_start(uint64_t length_ms) {
    uint64_t unit_ms = length_ms <= MAX_STEPS * FL_HOUR_MS ? FL_HOUR_MS : FL_DAY_MS;
    uint64_t end_ms = end_of_present(unit_ms);
    return end_ms - steps_in(fl_min(length_ms, end_ms), unit_ms) * unit_ms;
}

fl_timeline fl_timeline_since(uint64_t since_ms) {
    uint64_t end_ms = end_of_present(FL_HOUR_MS);
    since_ms = fl_min(since_ms, end_ms - 1) / FL_HOUR_MS * FL_HOUR_MS;
    uint64_t step_ms = FL_HOUR_MS;
    if (end_ms - since_ms > MAX_STEPS * FL_HOUR_MS) {
        since_ms -= since_ms % FL_DAY_MS;
        step_ms = steps_in(end_ms - since_ms, MAX_STEPS * FL_DAY_MS) * FL_DAY_MS;
    }
    return (fl_timeline){.since_ms = since_ms,
                         .step_ms = step_ms,
                         .step_count = steps_in(end_ms - since_ms, step_ms)};
}
