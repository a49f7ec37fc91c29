/* Turning a run of FUNC records, with their line and INLINE records, into a unit. */
#pragma once

#include "debuginfo/breakpad/inlines.h"
#include "debuginfo/breakpad/survey.h"

/* One thread's memory, for one file. A zeroed decoder is ready. */
typedef struct {
    /* For each FILE and INLINE_ORIGIN record, its position when last among a unit's strings. */
    uint32_t *places[FL_BREAKPAD_PUBLICS];
    fl_line_rows lines;
    fl_breakpad_inlines inlines;
} fl_breakpad_decoder;

/* Adds the survey's functions from `first` up to `end`. False when out of memory. */
bool fl_breakpad_decode(fl_breakpad_decoder *decoder, fl_str text, const fl_breakpad_survey *survey,
                        size_t first, size_t end, fl_unit_info *info);
void fl_breakpad_decoder_free(fl_breakpad_decoder *decoder);
