/* Breakpad's symbol files as a debug format. A unit is a run of functions, in address order. */
#pragma once

#include "debuginfo/format.h"

extern const fl_debug_format fl_breakpad_format;
