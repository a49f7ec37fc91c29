/* Copies of the text that each image's Swift was compiled from, to tell what a save changed. */
#pragma once

#include "reload/patch.h"

/* For each launch: copies the sources that are as the build left them. One that cannot be copied
 * is merely unknown later. */
void fl_swift_copy_built_sources(const fl_build *build, const char *program,
                                 const char *work_folder);

/* Keeps the source, as it is now, beside the patch's library. */
bool fl_swift_copy_source(fl_patch *patch, const char *source, fl_error *error);

/* Where the copy is, if there is one. `library` is a patch's, or NULL for the app as built. The
 * result is NULL when out of memory. */
const char *fl_swift_copy_path(fl_patch *patch, const char *library, const char *source);

enum { FL_MAX_SWIFT_SOURCE = 256 << 20 };
