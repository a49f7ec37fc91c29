/* The encodings of attribute values. */
#pragma once

#include "base/cursor.h"
#include "debuginfo/dwarf/constants.h"

/* What the sizes of forms depend on. */
typedef struct {
    uint8_t version, address_size, offset_size;
} fl_dwarf_encoding;

typedef struct {
    uint64_t number; /* an inline string's length */
    const char *text;
    uint16_t form;
} fl_dwarf_value;

enum { FL_VARIABLE_SIZE = 0xff };

/* FL_VARIABLE_SIZE also for a form that we do not know. */
unsigned fl_dwarf_form_size(uint64_t form, fl_dwarf_encoding encoding);

/* Reads a value of any form but implicit_const. An unknown form fails the cursor. */
void fl_dwarf_read_form(fl_cursor *cursor, uint64_t form, fl_dwarf_encoding encoding,
                        fl_dwarf_value *value);

/* The same for hot loops, whose own cursor stays in registers. It is copied field by field, since a
 * wide load straight after narrow stores would stall. */
FL_INLINE void fl_dwarf_read_any(fl_cursor *cursor, uint64_t form, fl_dwarf_encoding encoding,
                                 fl_dwarf_value *value) {
    fl_cursor copy = {cursor->at, cursor->end, cursor->failed, cursor->big_endian};
    fl_dwarf_read_form(&copy, form, encoding, value);
    cursor->at = copy.at;
    cursor->failed = copy.failed;
}

/* The length that starts a unit, which also tells 32-bit DWARF from 64-bit. */
FL_INLINE uint64_t fl_dwarf_read_length(fl_cursor *cursor, uint8_t *offset_size) {
    uint32_t length = fl_read_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? fl_read_u64(cursor) : length;
}
