/* From a command line to the command that it asks for. */
#pragma once

#include "cli/command.h"

/* Reads argv[1] onwards as the command's arguments, runs it, and returns the exit status. */
int fl_dispatch(const fl_command *command, int argc, char **argv);
