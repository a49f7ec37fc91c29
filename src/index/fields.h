/* Reading an index's fields with few waits for memory. */
#pragma once

#include "base/cursor.h"

enum { FL_READ_AHEAD_SIZE = 256 };

/* A table's field, of 1 to 8 bytes. */
FL_INLINE uint64_t fl_read_field(fl_cursor *cursor, unsigned size) {
    uint64_t field = 0;
    if (FL_UNLIKELY(fl_cursor_left(cursor) < sizeof field)) {
        for (unsigned i = 0; i < size; i++) {
            field |= (uint64_t)fl_read_u8(cursor) << 8 * i;
        }
        return field;
    }
    memcpy(&field, cursor->at, sizeof field);
    cursor->at += size;
    return field & UINT64_MAX >> (64 - 8 * size) % 64;
}

/* As fl_read_uleb, with no branch between one byte and two. In an index both are common, and a
 * wrong guess keeps the processor from fetching what comes next. */
FL_INLINE uint64_t fl_read_short_uleb(fl_cursor *cursor) {
    if (FL_UNLIKELY(fl_cursor_left(cursor) < 2 || cursor->at[0] & cursor->at[1] & 0x80)) {
        return fl_read_uleb(cursor);
    }
    uint64_t continues = cursor->at[0] >> 7;
    uint64_t value = (cursor->at[0] & 0x7fU) | ((uint64_t)cursor->at[1] << 7 & -continues);
    cursor->at += 1 + continues;
    return value;
}

/* Starts to bring up to `size` bytes into the cache. */
FL_INLINE void fl_read_ahead(fl_cursor cursor, size_t size) {
    enum { CACHE_LINE_SIZE = 64 };
    for (size_t at = 0; at < fl_min(size, fl_cursor_left(&cursor)); at += CACHE_LINE_SIZE) {
        __builtin_prefetch(cursor.at + at);
    }
}
