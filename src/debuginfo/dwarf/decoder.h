/* Turning one DWARF unit into functions, inlined calls and line rows. */
#pragma once

#include "debuginfo/dwarf/line_program.h"
#include "debuginfo/dwarf/unit_cache.h"

/* What to decode besides the scopes. */
typedef enum { FL_DECODE_LINES, FL_DECODE_CALLS, FL_DECODE_BOTH } fl_dwarf_subject;

/* One thread's working memory, for one file. A zeroed decoder is ready. */
typedef struct {
    fl_dwarf_subject subject;
    const fl_focus *focus;
    fl_unit_cache cache;
    fl_line_header line_header;
    fl_line_machine line_machine;
    fl_ranges layers, twin_layers;
    FL_VEC(uint64_t) entry_offsets; /* of each scope */
    fl_map twin_numbers;            /* by scope: the position in the unit's twins, plus 1 */
    fl_map names;                   /* an entry that others refer to -> its name's place, plus 1 */
    fl_map function_ends;       /* by start, to notice functions that the linker folded into one */
    fl_range function_parts[8]; /* of the latest function, unless it has more */
    size_t part_count;
    fl_ranges call_ranges; /* of an inlined call, before they are cut to those parts */
    bool out_of_memory;
} fl_dwarf_decoder;

/* Damage is noted in `info`, whose paths are allocated from `paths`. False when out of memory. */
bool fl_dwarf_decode(fl_dwarf_decoder *decoder, const fl_dwarf *dwarf, size_t unit_number,
                     fl_arena *paths, fl_unit_info *info);
void fl_dwarf_decoder_free(fl_dwarf_decoder *decoder);
