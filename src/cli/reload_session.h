/* What the commands that reload share. */
#pragma once

#include "cli/command.h"
#include "reload/session/session.h"

/* With the common options that were given, and the first operand as the app. The session prints to
 * stderr. */
fl_session_options fl_session_options_of(const fl_call *call);

/* Makes a folder for patches in `parent`, or for NULL among the temporary ones. The caller frees
 * its absolute path. NULL on failure. */
char *fl_make_patch_folder(const char *parent, fl_error *error);
