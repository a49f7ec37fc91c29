/* What every fuzz target uses. */
#pragma once

#include "base/str.h"

#include <assert.h>

/* Each target defines this. It may keep nothing from one input to the next. */
void fuzz(fl_bytes input);

/* Has ASan check that all of a slice may be read. */
void fuzz_touch(fl_str text);

/* For a parser that takes a path: a file in memory that holds `contents` until the next call. */
const char *fuzz_file(fl_bytes contents);
const char *fuzz_other_file(fl_bytes contents);
