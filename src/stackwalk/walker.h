/* Walking one thread's stack in a dump. docs/stack-walking.md gives the rules. */
#pragma once

#include "stackwalk/position.h"

enum { FL_MAX_WALKED_FRAMES = 256 };

/* Moves to the caller. False at the end of the stack. */
bool fl_walker_advance(fl_walker *walker);
