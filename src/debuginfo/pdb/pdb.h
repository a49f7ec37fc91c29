/* Microsoft's program databases, as a debug format. Each module is a unit. */
#pragma once

#include "debuginfo/format.h"

extern const fl_debug_format fl_pdb_format;
