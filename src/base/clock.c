#include "base/clock.h"

#include "base/str.h"

#include <time.h>

static uint64_t microseconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t fl_now_us(void) {
    return microseconds_on(CLOCK_MONOTONIC);
}

uint64_t fl_now_ms(void) {
    return fl_now_us() / 1000;
}

uint64_t fl_wall_ms(void) {
    return microseconds_on(CLOCK_REALTIME) / 1000;
}

/* Darwin's condition variables know only the calendar's clock. */
void fl_wait_ms(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t milliseconds) {
    uint64_t end = fl_wall_ms() + fl_min(milliseconds, UINT32_MAX) + 1;
    struct timespec time = {.tv_sec = (time_t)(end / 1000),
                            .tv_nsec = (long)(end % 1000) * 1000000};
    pthread_cond_timedwait(condition, lock, &time);
}
