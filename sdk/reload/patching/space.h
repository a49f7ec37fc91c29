/* Address space in a chosen place: for patches and jumps, which must be within reach of the app. */
#pragma once

#include "base/error.h"

enum { FL_SPACE_ALIGNMENT = 1 << 16 };

/* From `lowest` to `highest`, both included, and best just below `near`. */
typedef struct {
    uint64_t lowest, near, highest;
} fl_window;

/* Maps `size` bytes that start in the window, at a multiple of FL_SPACE_ALIGNMENT. 0 if it cannot.
 */
uint64_t fl_space_claim(fl_window window, uint64_t size, int protection);

/* How much must be free for the loader to map `size` bytes at a chosen address. */
uint64_t fl_space_with_margin(uint64_t size);

/* Keeps a range free for patches. */
bool fl_space_reserve(uint64_t near, uint64_t size, uint64_t *start, fl_error *error);
/* Unmaps whatever is reserved between the two. */
void fl_space_release(uint64_t start, uint64_t end);
