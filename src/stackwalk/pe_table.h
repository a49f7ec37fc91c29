/* A PE file's unwind table, which docs/windows.md describes. */
#pragma once

#include "base/cursor.h"
#include "object/arch.h"

typedef struct {
    fl_arch arch;
    uint32_t functions_offset, records_offset; /* where these parts were in the image */
    fl_bytes functions, records, exits;
} fl_pe_table;

static inline fl_pe_table fl_pe_table_of(fl_bytes bytes) {
    fl_cursor cursor = fl_cursor_of(bytes);
    fl_pe_table table = {.arch = fl_read_u32(&cursor)};
    table.functions_offset = fl_read_u32(&cursor);
    table.functions = fl_read_bytes(&cursor, fl_read_u32(&cursor));
    table.records_offset = fl_read_u32(&cursor);
    table.records = fl_read_bytes(&cursor, fl_read_u32(&cursor));
    table.exits = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    return table;
}

static inline fl_cursor fl_pe_record_at(const fl_pe_table *table, uint32_t offset) {
    return fl_cursor_at(table->records, (uint64_t)offset - table->records_offset, false);
}

/* The last of the sorted entries that starts with `offset` or less. Failed when there is none. */
static inline fl_cursor fl_pe_entry_up_to(fl_bytes entries, size_t entry_size, uint64_t offset) {
    size_t low = 0;
    for (size_t high = entries.len / entry_size; low < high;) {
        size_t middle = (low + high) / 2;
        fl_cursor entry = fl_cursor_at(entries, middle * entry_size, false);
        bool is_later = fl_read_u32(&entry) > offset;
        high = is_later ? middle : high;
        low = is_later ? low : middle + 1;
    }
    return fl_cursor_at(entries, low ? (low - 1) * entry_size : UINT64_MAX, false);
}
