/* The reader of each kind of unwind table. */
#pragma once

#include "index/unwind.h"
#include "stackwalk/step.h"

extern const fl_table_reader fl_table_readers[FL_UNWIND_KIND_COUNT];
