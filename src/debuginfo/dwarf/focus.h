/* The code that a unit is decoded for. In C++ most of a unit's functions are copies that the linker
 * took from another unit, and those need not be decoded. */
#pragma once

#include "base/ranges.h"

/* Each is sorted and disjoint. */
typedef struct {
    fl_ranges own, shared;
} fl_focus;

static inline bool fl_ranges_overlap(const fl_ranges *ranges, fl_range range) {
    size_t count = fl_vec_count_up_to(ranges, range.end - 1);
    return count && ranges->items[count - 1].end > range.start;
}

/* A NULL focus is on all code. `range` is not empty. */
static inline bool fl_focus_touches(const fl_focus *focus, fl_range range) {
    return !focus || fl_ranges_overlap(&focus->own, range) ||
           fl_ranges_overlap(&focus->shared, range);
}
