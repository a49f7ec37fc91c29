/* Turning a build's command into one that compiles a single file and leaves the build alone. */
#pragma once

#include "reload/commands/command.h"
#include "reload/commands/rewrite_request.h"

/* Gives arguments to run in the command's directory. Response files are expanded; launchers such as
 * ccache, link-time optimisation and every other output are dropped. A Swift command becomes a
 * frontend job with the source as its primary file, so its `extra` are the frontend's flags. The
 * first one of a module asks Swift's driver, which is slow, and the answer is kept. */
bool fl_command_rewrite(const fl_build_command *command, const fl_rewrite *rewrite, fl_arena *arena,
                        fl_arguments *arguments, fl_error *error);
