/* Commands whose work is done by faultline-server, which has the heavy libraries. */
#pragma once

#include "cli/command.h"

/* Becomes that program, with `word` before the `count` arguments. Returns an exit status only on
 * failure. */
int fl_become_server(const char *word, size_t count, char *const *arguments);

/* The `run` of a command whose flags are the server's settings. */
int fl_pass_to_server(const fl_call *call);

/* The settings that say where a server's things are. */
extern const fl_option fl_data_option, fl_server_store_option, fl_config_option;
