/* Time for deadlines, and the date. */
#pragma once

#include <pthread.h>
#include <stdint.h>

/* The time since some moment. It never goes back. */
uint64_t fl_now_ms(void);
uint64_t fl_now_us(void);

/* The time since 1970. */
uint64_t fl_wall_ms(void);

/* pthread_cond_wait, for at most that long. */
void fl_wait_ms(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t milliseconds);
