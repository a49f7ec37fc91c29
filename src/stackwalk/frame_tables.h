/* Steps by DWARF's call frame information and Apple's compact unwind. */
#pragma once

#include "stackwalk/step.h"

bool fl_eh_frame_covers(fl_bytes table, uint64_t offset);
bool fl_eh_frame_step(fl_bytes table, fl_walk_step *step);

bool fl_debug_frame_covers(fl_bytes table, uint64_t offset);
bool fl_debug_frame_step(fl_bytes table, fl_walk_step *step);

bool fl_compact_covers(fl_bytes table, uint64_t offset);
bool fl_compact_step(fl_bytes table, fl_walk_step *step);
