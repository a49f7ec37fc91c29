#include "cli/command.h"

#include "base/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *fl_last_word_of(const fl_command *command) {
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

const fl_command *fl_action_named(const fl_command *group, fl_str word) {
    for (const fl_command *const *action = group->actions; action && *action; action++) {
        if (fl_str_is(word, fl_last_word_of(*action))) {
            return *action;
        }
    }
    return NULL;
}

static const fl_given_option *last_given(const fl_call *call, const fl_option *option) {
    for (size_t i = call->options.count; i--;) {
        if (call->options.items[i].option == option) {
            return &call->options.items[i];
        }
    }
    return NULL;
}

bool fl_is_given(const fl_call *call, const fl_option *option) {
    return last_given(call, option) != NULL;
}

const char *fl_value_of(const fl_call *call, const fl_option *option) {
    const fl_given_option *given = last_given(call, option);
    return given ? given->value : NULL;
}

const char *fl_value_or_variable(const fl_call *call, const fl_option *option,
                                 const char *variable) {
    return fl_is_given(call, option) ? fl_value_of(call, option) : getenv(variable);
}

int fl_wrong_usage(const fl_command *command, const char *format, ...) {
    fl_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    fl_complain("%s", cause.message);
    const char *space = *command->name ? " " : "";
    fprintf(stderr, "usage: faultline%s%s %s\nSee `faultline%s%s --help`, which has examples.\n",
            space, command->name, command->usage, space, command->name);
    return FL_EXIT_USAGE;
}

int fl_bad_input(const fl_error *error) {
    fl_complain("%s", error->message);
    return FL_EXIT_BAD_INPUT;
}

bool fl_flush_to_stdout(fl_buffer *output, fl_error *error) {
    if (output->failed) {
        return fl_fail_memory(error);
    }
    bool ok = fl_write_all(STDOUT_FILENO, fl_buffer_str(output)) || fl_fail_errno(error, "stdout");
    output->len = 0;
    return ok;
}

int fl_finish_with(fl_buffer *output) {
    fl_error error;
    bool ok = fl_flush_to_stdout(output, &error);
    fl_buffer_free(output);
    return ok ? FL_EXIT_DONE : fl_bad_input(&error);
}
