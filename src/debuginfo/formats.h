/* The formats of debug files that are neither Mach-O nor ELF. */
#pragma once

#include "debuginfo/format.h"

/* Both are NULL for Mach-O, ELF and what is unknown. */
const fl_debug_format *fl_debug_format_by_magic(fl_bytes start);
const fl_debug_format *fl_debug_format_of(fl_object_format format);
