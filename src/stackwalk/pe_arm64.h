/* Windows' unwind codes for arm64. */
#pragma once

#include "stackwalk/pe_table.h"
#include "stackwalk/step.h"

bool fl_pe_arm64_covers(const fl_pe_table *table, uint64_t offset);
bool fl_pe_arm64_step(const fl_pe_table *table, fl_walk_step *step);
