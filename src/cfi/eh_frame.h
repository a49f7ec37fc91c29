/* Finds a function's entry in eh_frame, as the Linux Standard Base lays that section out, or in
 * debug_frame. */
#pragma once

#include "base/cursor.h"
#include "cfi/tables.h"

/* A frame description entry, with what its common entry says. */
typedef struct {
    uint64_t start, size; /* of the function */
    uint64_t code_alignment, return_register;
    int64_t data_alignment;
    uint8_t pointer_encoding;
    bool is_signal_frame;
    fl_cursor initial_instructions, instructions;
} fl_fde;

/* What follows an entry's length. */
fl_cursor fl_read_cfi_entry(fl_cursor *cursor);

bool fl_fde_at(const fl_cfi_section *eh_frame, uint64_t offset, fl_fde *fde);

/* Searches eh_frame_hdr's table or, where there is none, all of eh_frame. */
bool fl_fde_find(const fl_cfi_tables *tables, uint64_t address, fl_fde *fde);

/* Reads a DW_EH_PE pointer at `cursor`, which is inside `section`. */
uint64_t fl_read_eh_pointer(fl_cursor *cursor, const fl_cfi_section *section, uint8_t encoding);
