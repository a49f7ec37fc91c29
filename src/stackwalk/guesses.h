/* Finding a caller where no table tells of it. The rules are those of rust-minidump, so that stacks
 * agree with Symbolicator's. */
#pragma once

#include "stackwalk/position.h"

/* Each fills in `step->caller`, which starts empty. */
bool fl_guess_null_call(const fl_walker *walker, fl_walk_step *step);
bool fl_guess_by_frame_pointer(const fl_walker *walker, fl_walk_step *step);
bool fl_guess_by_scanning(const fl_walker *walker, fl_walk_step *step);

enum { FL_NULL_PAGE_SIZE = 4096 };
