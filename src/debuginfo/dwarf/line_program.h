/* Running a line program. */
#pragma once

#include "debuginfo/dwarf/focus.h"
#include "debuginfo/dwarf/line_header.h"

/* Working memory, kept between units. */
typedef struct {
    fl_ranges sequences, visible;
    fl_line_rows reordered; /* after a run that had to reorder the rows, those as they came */
} fl_line_machine;

/* Fills the rows of `header->info`. Of two rows at one address the last counts, and of two
 * sequences over one address the first. False when the program is damaged or memory ran out.
 * Sequences outside the focus are left out. */
bool fl_line_program_run(fl_line_machine *machine, fl_line_header *header, const fl_focus *focus);
void fl_line_machine_free(fl_line_machine *machine);

/* The rows of one of `machine->sequences`, which the last run left sorted by start. */
const fl_line_row *fl_line_sequence_rows(const fl_line_machine *machine, const fl_unit_info *info,
                                         const fl_range *sequence, size_t *count);
