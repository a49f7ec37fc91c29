/* Making an ELF patch: binding fresh objects to the running app, and linking them beside it. */
#pragma once

#include "reload/elf/options.h"

/* What a C, C++ or Objective-C file is compiled with for a patch. Ends with NULL. */
extern const char *const fl_elf_compile_flags[];

/* Writes `patch->library`, whose linked addresses are those that it will have in the app, sets its
 * home, and adds its place, initialisers, redirects and virtual slots to the plan. */
bool fl_elf_link_patch(fl_patch *patch, const fl_elf_options *options, fl_error *error);
