/* A step by Breakpad's STACK records or a PDB's frame data. See fl_table_reader. */
#pragma once

#include "stackwalk/step.h"

bool fl_stack_records_cover(fl_bytes table, uint64_t offset);
bool fl_stack_records_step(fl_bytes table, fl_walk_step *step);
