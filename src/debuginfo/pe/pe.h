/* Windows programs and libraries. docs/windows.md says what is read of them. */
#pragma once

#include "debuginfo/format.h"

extern const fl_debug_format fl_pe_format;
