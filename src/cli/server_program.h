/* Commands whose work is done by faultline-server, which has the heavy libraries. */
#pragma once

#include "cli/command.h"

/* Becomes that program, with `word` before the `count` arguments. Returns an exit status only on
 * failure. */
int fl_become_server(const char *word, int count, char *const *arguments);

/* The `run` of a command whose flags are the server's settings. */
int fl_pass_to_server(const fl_command *command, int argc, char **argv);
