/* An input that holds several files or sections, with a mark between them. Any part can then grow
 * or shrink without moving what lies in the others. */
#pragma once

#include "base/arena.h"

/* A copy of the next part, so that ASan sees where it ends. Empty after the last. */
fl_bytes fuzz_next_part(fl_bytes *input, fl_arena *arena);
