/* Steps by the index and the tables of the Exception Handling ABI for 32-bit Arm. */
#pragma once

#include "stackwalk/step.h"

bool fl_arm_exidx_covers(fl_bytes table, uint64_t offset);
bool fl_arm_exidx_step(fl_bytes table, fl_walk_step *step);
