/* Keeping what one module sees of another up to date. The build's .swiftmodule lacks what a reload
 * has added, and holds the old default arguments and inlinable code, which its users copy. */
#pragma once

#include "reload/patch.h"

/* Has a rewritten Swift command import the reloaded modules as they are now, and emits those that
 * have changed since they were last needed. The patch must have all of its units. `reloaded` has
 * the hash of each source of an earlier patch. */
bool fl_swift_import_reloaded(fl_patch *patch, const fl_map *reloaded,
                              const fl_build_command *command, fl_arguments *arguments,
                              fl_error *error);
