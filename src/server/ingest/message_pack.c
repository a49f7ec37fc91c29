#include "server/ingest/message_pack.h"

#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_DEPTH = 64 };

/* A value's first byte. Each sized kind has the next few too, for twice the width each. */
enum {
    SHORT_MAP = 0x80,
    SHORT_ARRAY = 0x90,
    SHORT_TEXT = 0xa0,
    NIL = 0xc0,
    FALSE_VALUE = 0xc2,
    TRUE_VALUE = 0xc3,
    BINARY_8 = 0xc4,
    EXTENSION_8 = 0xc7,
    FLOAT_32 = 0xca,
    FLOAT_64 = 0xcb,
    UNSIGNED_8 = 0xcc,
    SIGNED_8 = 0xd0,
    FIXED_EXTENSION_8 = 0xd4,
    TEXT_8 = 0xd9,
    ARRAY_16 = 0xdc,
    MAP_16 = 0xde,
    SHORT_NEGATIVE = 0xe0
};

static void put_value(fl_buffer *out, fl_cursor *cursor, unsigned depth);

static void put_array(fl_buffer *out, fl_cursor *cursor, uint64_t count, unsigned depth) {
    fl_json_open(out, NULL, '[');
    for (; count && !cursor->failed; count--) {
        put_value(out, cursor, depth + 1);
    }
    fl_json_close(out, ']');
}

static void put_map(fl_buffer *out, fl_cursor *cursor, uint64_t count, unsigned depth) {
    fl_json_open(out, NULL, '{');
    for (; count && !cursor->failed; count--) {
        size_t key = out->len;
        put_value(out, cursor, depth + 1);
        if (fl_str_starts(fl_str_drop(fl_buffer_str(out), key), "\"")) {
            out->data[out->len - 1] = ':';
        } else {
            fl_cursor_fail(cursor);
        }
        put_value(out, cursor, depth + 1);
    }
    fl_json_close(out, '}');
}

static void put_text(fl_buffer *out, fl_cursor *cursor, uint64_t size) {
    fl_put_json_item(out, fl_bytes_as_str(fl_read_bytes(cursor, size)));
}

static void put_float(fl_buffer *out, fl_cursor *cursor, bool is_wide) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {fl_read_word(cursor, is_wide)};
    double value = is_wide ? number.wide : number.narrow;
    if (isfinite(value)) {
        fl_printf(out, "%.17g,", value);
    } else {
        fl_put(out, "null,");
    }
}

static void put_signed(fl_buffer *out, uint64_t bits, size_t size) {
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    fl_printf(out, "%" PRId64 ",", (int64_t)((bits ^ sign) - sign));
}

/* The number after a first byte that is `step` past its kind's narrowest. */
static uint64_t read_number(fl_cursor *cursor, unsigned step) {
    return fl_read_sized(cursor, (size_t)1 << step);
}

static void put_scalar(fl_buffer *out, fl_cursor *cursor, unsigned first) {
    if (first == FALSE_VALUE || first == TRUE_VALUE) {
        fl_json_put_bool(out, NULL, first == TRUE_VALUE);
    } else if (first >= BINARY_8 && first < EXTENSION_8) {
        put_text(out, cursor, read_number(cursor, first - BINARY_8));
    } else if (first == FLOAT_32 || first == FLOAT_64) {
        put_float(out, cursor, first == FLOAT_64);
    } else if (first >= UNSIGNED_8 && first < SIGNED_8) {
        fl_json_put_number(out, NULL, read_number(cursor, first - UNSIGNED_8));
    } else if (first >= SIGNED_8 && first < FIXED_EXTENSION_8) {
        put_signed(out, read_number(cursor, first - SIGNED_8), (size_t)1 << (first - SIGNED_8));
    } else if (first == NIL) {
        fl_put(out, "null,");
    } else {
        /* An extension, which JSON has no form for. */
        fl_cursor_fail(cursor);
    }
}

static void put_value(fl_buffer *out, fl_cursor *cursor, unsigned depth) {
    unsigned first = fl_read_u8(cursor);
    if (depth > MAX_DEPTH) {
        fl_cursor_fail(cursor);
    } else if (first < SHORT_MAP || first >= SHORT_NEGATIVE) {
        put_signed(out, first, 1);
    } else if (first < SHORT_ARRAY) {
        put_map(out, cursor, first - SHORT_MAP, depth);
    } else if (first < SHORT_TEXT) {
        put_array(out, cursor, first - SHORT_ARRAY, depth);
    } else if (first < NIL) {
        put_text(out, cursor, first - SHORT_TEXT);
    } else if (first < TEXT_8) {
        put_scalar(out, cursor, first);
    } else if (first < ARRAY_16) {
        put_text(out, cursor, read_number(cursor, first - TEXT_8));
    } else if (first < MAP_16) {
        put_array(out, cursor, read_number(cursor, first - ARRAY_16 + 1), depth);
    } else {
        put_map(out, cursor, read_number(cursor, first - MAP_16 + 1), depth);
    }
}

void fl_put_message_pack_as_json(fl_buffer *out, fl_cursor *cursor) {
    size_t start = out->len;
    put_value(out, cursor, 0);
    out->len = cursor->failed ? start : out->len;
}
