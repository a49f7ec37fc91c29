#include "cli/server_program.h"

#include "cli/own_path.h"

#include <stdlib.h>
#include <unistd.h>

enum { LEADING_ARGUMENTS = 3 };

static void execute(const char *command, const char *word, int count, char *const *arguments,
                    fl_error *error) {
    const char **all = (const char **)calloc(LEADING_ARGUMENTS + (size_t)count + 1, sizeof *all);
    if (!all) {
        fl_fail_memory(error);
        return;
    }
    fl_buffer path = {0};
    all[0] = fl_helper_path(&path, command, "faultline-server");
    all[1] = command;
    all[2] = word;
    memcpy((void *)(all + LEADING_ARGUMENTS), (const void *)arguments, (size_t)count * sizeof *all);
    execv(all[0], (char *const *)all);
    fl_error_set_errno(error, all[0]);
    fl_buffer_free(&path);
    free((void *)all);
}

int fl_become_server(const char *word, int count, char *const *arguments) {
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

int fl_pass_to_server(const fl_command *command, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            return fl_show_help(command);
        }
    }
    return fl_become_server(command->name, argc - 1, argv + 1);
}
