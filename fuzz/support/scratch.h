/* A folder in memory, for parsers that go by files' names or look beside them. */
#pragma once

#include "base/arena.h"

/* The path that a name has in the folder. */
const char *fuzz_scratch_path(fl_arena *arena, const char *name);

/* Gives the file's path. */
const char *fuzz_scratch_put(fl_arena *arena, const char *name, fl_bytes contents);

/* Removes the folder. Call it after each input. */
void fuzz_scratch_remove(fl_arena *arena);
