/* A command's help, laid out for 80 columns. */
#pragma once

#include "cli/command.h"

void fl_put_help(fl_buffer *out, int descriptor, const fl_command *command);

/* Prints it on stdout, and returns the exit status. */
int fl_show_help(const fl_command *command);
