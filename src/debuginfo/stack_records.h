/* The unwind table that holds Breakpad's STACK records, or a PDB's frame data. docs/breakpad.md
 * gives its layout. Addresses count from the image's start; those past 4 GiB are left out. */
#pragma once

#include "base/buffer.h"
#include "base/ranges.h"

/* Tables store these in this order, which is also that of trying them. */
typedef enum { FL_STACK_PROGRAM, FL_STACK_FPO, FL_STACK_CFI, FL_STACK_KIND_COUNT } fl_stack_kind;

/* An x86 frame as Windows describes it. Sizes are in bytes. */
typedef struct {
    uint32_t parameter_size, saved_register_size, local_size;
    bool allocates_base_pointer; /* FPO only */
    fl_str program;              /* empty for FPO */
} fl_win_frame;

/* A zeroed one is empty. */
typedef struct {
    fl_ranges ranges[FL_STACK_KIND_COUNT];
    fl_buffer data;
} fl_stack_records;

/* Records come in any order. Where they overlap, the one that starts last wins. */
void fl_stack_records_add_frame(fl_stack_records *records, uint64_t start, uint64_t size,
                                const fl_win_frame *frame);
/* `rows` is the text of a STACK CFI INIT record's rules, then a line for each change: an address
 * in hexadecimal, and rules. */
void fl_stack_records_add_cfi(fl_stack_records *records, uint64_t start, uint64_t size,
                              fl_str rows);
/* Appends the table, or nothing if there are no records, and frees them. */
void fl_stack_records_finish(fl_stack_records *records, fl_buffer *out);

/* Both are false when no record covers the offset. */
bool fl_stack_records_find_frame(fl_bytes table, uint64_t offset, fl_win_frame *frame);
bool fl_stack_records_find_cfi(fl_bytes table, uint64_t offset, fl_str *rows);
