/* The options that one command line may have. */
#pragma once

#include "cli/command.h"

enum { FL_MAX_OPTIONS = 32 };

typedef struct {
    const fl_option *items[FL_MAX_OPTIONS];
    size_t count;
} fl_option_set;

/* Leaves out an option whose name is there already. */
void fl_option_set_add(fl_option_set *set, const fl_option *const *options);

/* A command's own, and --help. Those of a group's actions may stand before the action. */
fl_option_set fl_options_of(const fl_command *command);

/* `word` is a whole name, or a dash and a letter. */
const fl_option *fl_option_spelled(const fl_option_set *set, fl_str word);
