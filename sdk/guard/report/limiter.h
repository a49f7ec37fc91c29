/* Counts catches by site, and decides which are worth a whole report. The caller has the lock and
 * the clock. */
#pragma once

#include "guard/report/catch.h"

#include <stdbool.h>

enum {
    FL_REPORTS_PER_WINDOW = 3,
    FL_WINDOW_MS = 60 * 1000,
    FL_LIMITER_SITES = 1024 /* any further ones are counted as one */
};

typedef struct {
    uint64_t key;
    uint64_t total;
    uint64_t window_end_ms;
    uint64_t reported, withheld; /* in this window; since the last record */
    fl_catch *sample;            /* the first of those withheld */
} fl_limited_site;

/* A zeroed one is empty. */
typedef struct {
    fl_limited_site sites[FL_LIMITER_SITES + 1];
    size_t count;
} fl_limiter;

/* Gives the site's total so far, or 0 when this catch is withheld. */
uint64_t fl_limiter_admit(fl_limiter *limiter, uint64_t key, const fl_catch *caught,
                          uint64_t now_ms);

/* Takes the withheld catches of one site whose window has ended: a sample to free, and how many it
 * stands for. NULL when there are none. */
fl_catch *fl_limiter_take(fl_limiter *limiter, uint64_t now_ms, uint64_t *count);

uint64_t fl_limiter_total(const fl_limiter *limiter, uint64_t key);
bool fl_limiter_withholds(const fl_limiter *limiter);
