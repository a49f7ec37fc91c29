#pragma once

#include "stackwalk/step.h"

bool fl_pe_covers(fl_bytes table, uint64_t offset);
bool fl_pe_step(fl_bytes table, fl_walk_step *step);
