/* Sixteen bytes at a time, in the vector instructions that every 64-bit processor has. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef signed char fl_block __attribute__((vector_size(16)));
typedef unsigned char fl_unsigned_block __attribute__((vector_size(16)));

FL_INLINE fl_block fl_block_at(const char *at) {
    fl_block block;
    memcpy(&block, at, sizeof block);
    return block;
}

FL_INLINE fl_block fl_block_of(uint64_t first, uint64_t second) {
    return (fl_block)(uint64_t __attribute__((vector_size(16)))){first, second};
}

/* These take the result of a comparison. */

FL_INLINE bool fl_block_any(fl_block matches) {
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return halves[0] | halves[1];
}

/* The position of the first match, or 16. */
FL_INLINE size_t fl_block_first(fl_block matches) {
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? 8 + (size_t)__builtin_ctzll(halves[1]) / 8
                       : 16;
}

/* The position of the last match, of which there must be one. */
FL_INLINE size_t fl_block_last(fl_block matches) {
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return halves[1] ? 15 - (size_t)__builtin_clzll(halves[1]) / 8
                     : 7 - (size_t)__builtin_clzll(halves[0]) / 8;
}
