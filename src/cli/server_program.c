#include "cli/server_program.h"

#include "cli/own_path.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { LEADING_ARGUMENTS = 3 };

const fl_option fl_data_option = {
    "--data", 0, "DIR",
    "the server's crashes, accounts and symbols (default: the user's data folder)"};
const fl_option fl_server_store_option = {"--store", 0, "DIR",
                                          "its symbols, if they are not in that folder"};
const fl_option fl_config_option = {"--config", 'c', "FILE", "its settings, in YAML"};

static void execute(const char *command, const char *word, size_t count, char *const *arguments,
                    fl_error *error) {
    const char **all = (const char **)calloc(LEADING_ARGUMENTS + count + 1, sizeof *all);
    if (!all) {
        fl_fail_memory(error);
        return;
    }
    fl_buffer path = {0};
    all[0] = fl_helper_path(&path, command, "faultline-server");
    all[1] = command;
    all[2] = word;
    memcpy((void *)(all + LEADING_ARGUMENTS), (const void *)arguments, count * sizeof *all);
    execv(all[0], (char *const *)all);
    fl_error_set(error, "%s: %s: build or install Faultline again", all[0], strerror(errno));
    fl_buffer_free(&path);
    free((void *)all);
}

int fl_become_server(const char *word, size_t count, char *const *arguments) {
    fl_error error;
    char *command = fl_own_path();
    if (command) {
        execute(command, word, count, arguments, &error);
    } else {
        fl_error_set_errno(&error, "the command's own path");
    }
    free(command);
    return fl_bad_input(&error);
}

int fl_pass_to_server(const fl_call *call) {
    return fl_become_server(call->command->name, call->operand_count, call->operands);
}
