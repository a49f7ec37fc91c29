/* Objective-C code usually reads an ivar's offset from a variable, which a patch shares with the
 * app. But where clang knows a class's whole layout, as for a direct subclass of NSObject, it puts
 * the offset in the code, and the debug information does not record it. */
#pragma once

#include "reload/macho/unit.h"

/* After the unit is resolved: refuses it if it has such an offset that is not the running one. */
bool fl_macho_check_ivar_offsets(const fl_macho_unit *unit, fl_error *error);
