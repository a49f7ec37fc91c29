#include "cli/dispatch.h"

#include "cli/common_options.h"
#include "cli/help.h"
#include "cli/mistakes.h"
#include "cli/option_set.h"

#include <getopt.h>

enum { GO_ON = -1, FIRST_LONG_KEY = 256 };

/* A set of options, as getopt wants it. */
typedef struct {
    char letters[(2 * FL_MAX_OPTIONS) + 3];
    struct option names[FL_MAX_OPTIONS + 1];
} getopt_tables;

static getopt_tables tables_of(const fl_option_set *set, bool stops_at_operand) {
    getopt_tables tables = {0};
    char *letter = stpcpy(tables.letters, stops_at_operand ? "+:" : ":");
    struct option *name = tables.names;
    for (size_t i = 0; i < set->count; i++) {
        const fl_option *option = set->items[i];
        if (option->letter) {
            *letter++ = option->letter;
            letter = stpcpy(letter, option->value ? ":" : "");
        }
        if (option->name) {
            *name++ = (struct option){option->name + strspn(option->name, "-"),
                                      option->value ? required_argument : no_argument, NULL,
                                      FIRST_LONG_KEY + (int)i};
        }
    }
    return tables;
}

static int refuse(const fl_command *command, int key, char **argv) {
    if (key == ':') {
        return fl_wrong_usage(command, "%s needs a value", argv[optind - 1]);
    }
    bool is_letter = optopt && optopt < FIRST_LONG_KEY && optopt != '?';
    return is_letter ? fl_wrong_usage(command, "unknown option -%c", optopt > 0 ? optopt : '?')
                     : fl_unknown_option(command, argv[optind - 1]);
}

/* An Objective-C method's name begins with a dash, but is no option. */
static bool is_method_name(const char *word) {
    return fl_str_starts(fl_str_of(word), "-[");
}

static int read_options(fl_call *call, const fl_option_set *set, int argc, char **argv) {
    const fl_command *command = call->command;
    bool stops_at_operand = command->actions || command->style == FL_OPTIONS_FIRST;
    getopt_tables tables = tables_of(set, stops_at_operand);
    int next = 1;
    optind = 0; /* which makes getopt start afresh */
    while (!(stops_at_operand && is_method_name(argv[next]))) {
        int key = (command->style == FL_OPTIONS_OF_APPLE ? getopt_long_only : getopt_long)(
            argc, argv, tables.letters, tables.names, NULL);
        next = optind;
        if (key == -1) {
            break;
        }
        const fl_option *option =
            key >= FIRST_LONG_KEY ? set->items[key - FIRST_LONG_KEY]
                                  : fl_option_spelled(set, (fl_str){(char[]){'-', (char)key}, 2});
        if (!option) {
            return refuse(command, key, argv);
        }
        if (option == &fl_help_option) {
            return fl_show_help(command);
        }
        if (!fl_vec_push(&call->options, (fl_given_option){option, optarg})) {
            return fl_bad_input(&(fl_error){"out of memory"});
        }
    }
    call->operands = argv + next;
    call->operand_count = (size_t)(argc - next);
    return GO_ON;
}

static int leave_to_server(fl_call *call, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            return fl_show_help(call->command);
        }
    }
    call->operands = argv + 1;
    call->operand_count = (size_t)argc - 1;
    return GO_ON;
}

static int read_call(fl_call *call, const fl_command *group, int argc, char **argv) {
    if (call->command->style == FL_OPTIONS_OF_SERVER) {
        return leave_to_server(call, argc, argv);
    }
    fl_option_set own = fl_options_of(call->command);
    fl_option_set accepted = own;
    fl_option_set_add(&accepted, group ? group->options : NULL);
    int status = read_options(call, &accepted, argc, argv);
    for (size_t i = own.count; status == GO_ON && i < accepted.count; i++) {
        if (fl_is_given(call, accepted.items[i])) {
            fl_warn("%s has no use for %s: leave it out", call->command->name,
                    accepted.items[i]->name);
        }
    }
    return status;
}

static int dispatch(const fl_command *command, const fl_command *group, int argc, char **argv);

/* The action reads the whole line again, without its own word. */
static int run_action(const fl_call *call, int argc, char **argv) {
    const fl_command *group = call->command;
    if (!call->operand_count) {
        return fl_wrong_usage(group, "%s needs an action", group->name);
    }
    const fl_command *action = fl_action_named(group, fl_str_of(call->operands[0]));
    if (!action) {
        return fl_unknown_action(group, call->operands[0]);
    }
    memmove((void *)call->operands, (void *)(call->operands + 1),
            call->operand_count * sizeof *argv);
    return dispatch(action, group, argc - 1, argv);
}

static int dispatch(const fl_command *command, const fl_command *group, int argc, char **argv) {
    fl_call call = {.command = command};
    int status = read_call(&call, group, argc, argv);
    if (status == GO_ON) {
        status = command->actions ? run_action(&call, argc, argv) : command->run(&call);
    }
    fl_vec_free(&call.options);
    return status;
}

int fl_dispatch(const fl_command *command, int argc, char **argv) {
    return dispatch(command, NULL, argc, argv);
}
