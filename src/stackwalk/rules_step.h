/* Taking a step by a row of rules, on any of the four processors. */
#pragma once

#include "cfi/rules.h"
#include "stackwalk/step.h"

/* Rules that leave the return address undefined end the stack. */
bool fl_step_by_rules(fl_walk_step *step, const fl_rules *rules);
