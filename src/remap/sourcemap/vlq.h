/* The variable-length numbers in which source maps write their lists: five bits to each base64
 * digit, the lowest first. */
#pragma once

#include "base/cursor.h"

/* The value of a base64 digit, or -1. */
FL_INLINE int fl_base64_digit(uint8_t c) {
    extern const uint8_t fl_base64_digit_plus_one[256];
    return fl_base64_digit_plus_one[c] - 1;
}

FL_INLINE bool fl_vlq_follows(const fl_cursor *cursor) {
    return fl_cursor_left(cursor) && fl_base64_digit(*cursor->at) >= 0;
}

FL_INLINE bool fl_vlq_eat(fl_cursor *cursor, uint8_t separator) {
    return fl_cursor_left(cursor) && *cursor->at == separator && fl_skip(cursor, 1);
}

/* One that is cut short, or beyond 32 bits, fails the cursor. */
FL_INLINE uint32_t fl_read_unsigned_vlq(fl_cursor *cursor) {
    enum { BITS = 5, MORE = 1 << BITS };
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += shift < 32 ? BITS : 0) {
        int digit = fl_base64_digit(fl_read_u8(cursor));
        value |= (uint64_t)(digit & (MORE - 1)) << shift;
        if (FL_UNLIKELY(digit < 0 || value > UINT32_MAX)) {
            fl_cursor_fail(cursor);
            return 0;
        }
        if (digit < MORE) {
            return (uint32_t)value;
        }
    }
}

/* The lowest bit is the sign. */
FL_INLINE int64_t fl_read_vlq(fl_cursor *cursor) {
    int64_t value = fl_read_unsigned_vlq(cursor);
    return value & 1 ? -(value >> 1) : value >> 1;
}
