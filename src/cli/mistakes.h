/* Words that a command does not know. Each function names the likely one, and returns the exit
 * status of wrong usage. */
#pragma once

#include "cli/command.h"

int fl_unknown_action(const fl_command *group, const char *word);

/* `word` may also be a known switch with a value, or the start of several options. */
int fl_unknown_option(const fl_command *command, const char *word);
