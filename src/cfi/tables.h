/* An image's unwind tables, in a file or in live memory. */
#pragma once

#include "base/str.h"

typedef struct {
    fl_bytes bytes;
    uint64_t address; /* in the process being unwound */
    bool is_32_bit;
    bool is_debug_frame; /* laid out as DWARF has it, rather than as eh_frame */
} fl_cfi_section;

/* Any section may be empty. `eh_frame` may have other data around it if there is a header. */
typedef struct {
    uint64_t image_start;
    fl_cfi_section eh_frame, eh_frame_hdr, unwind_info;
} fl_cfi_tables;
