#pragma once

#include "reload/commands/rewrite_request.h"
#include "reload/commands/words.h"

/* Adds a frontend job to `out`. `old` is a call of the driver or the frontend, expanded. */
bool fl_rewrite_swift(const fl_build_command *command, fl_arguments old, const fl_rewrite *rewrite,
                      fl_words *out, fl_error *error);
