/* What a debug format yields for one compilation unit: functions, inlined calls and line rows.
 * Addresses are link-time addresses. Names and files are positions in `strings`. */
#pragma once

#include "base/ranges.h"
#include "base/str.h"
#include "index/language.h"

#define FL_NO_SCOPE UINT32_MAX

/* A function, or a call inlined into one. Parents come before their children. */
typedef struct {
    uint32_t name;
    uint32_t parent;   /* FL_NO_SCOPE for a function */
    uint32_t function; /* the outermost scope around this one */
    uint32_t call_file, call_line;
} fl_scope;

/* Holds until the next row. File 0 means that nothing is known. */
typedef struct {
    uint64_t address;
    uint32_t file, line;
} fl_line_row;

typedef FL_VEC(fl_line_row) fl_line_rows;

typedef struct {
    uint64_t return_address;
    fl_str callee;
} fl_call;

typedef struct {
    FL_VEC(fl_str) strings; /* the first is empty */
    FL_VEC(fl_scope) scopes;
    fl_ranges spans;   /* sorted and disjoint; each value is the innermost scope there */
    fl_line_rows rows; /* sorted; the last has file 0 */
    /* Twins are functions that were folded onto code that `spans` gives to another. Each value is
     * where that one's spans and rows start in the next two, which have addresses of their own. */
    fl_ranges twins; /* sorted */
    fl_ranges twin_spans;
    fl_line_rows twin_rows;
    FL_VEC(fl_call) calls; /* sorted; only when asked for */
    uint64_t bytes_read;   /* of names, paths and tables, by DWARF's decoder */
    fl_language language;
    bool is_damaged; /* the scopes or the rows were lost */
} fl_unit_info;

/* Any number of entries may point to one long string. Past this, their text is not from a compiler.
 */
static inline uint64_t fl_max_text_size(uint64_t input_size) {
    enum { ALWAYS_ALLOWED = 64 << 20, TIMES_THE_INPUT = 64 };
    return ALWAYS_ALLOWED + TIMES_THE_INPUT * input_size;
}

/* Empties the unit but keeps its memory. False when out of memory. */
bool fl_unit_info_reset(fl_unit_info *info);
void fl_unit_info_free(fl_unit_info *info);

/* Each appends what lies from `move.start` to `move.end`, shifted to start at `move.value`. False
 * when out of memory. */
bool fl_copy_spans(fl_ranges *out, const fl_ranges *spans, fl_range move);
bool fl_copy_rows(fl_line_rows *out, const fl_line_row *rows, size_t count, fl_range move);
