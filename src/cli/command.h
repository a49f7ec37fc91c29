/* A command is a table, from which its parsing, its help and its completion are all made. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "console/messages.h"

enum { FL_EXIT_DONE, FL_EXIT_BAD_INPUT, FL_EXIT_USAGE, FL_EXIT_MISSING_SYMBOLS };

typedef struct {
    const char *name; /* with its dashes; NULL when it has only a letter */
    char letter;
    /* NULL for a switch. Completion offers files for FILE and PATH, folders for DIR, and the
     * choices of a|b. */
    const char *value;
    const char *help; /* NULL keeps it out of help and completion */
} fl_option;

/* A list of pointers that ends with NULL. */
#define FL_LIST(type, ...) ((const type *const[]){__VA_ARGS__, NULL})

typedef enum {
    FL_OPTIONS_ANYWHERE,
    FL_OPTIONS_FIRST,     /* the first operand ends them */
    FL_OPTIONS_OF_APPLE,  /* a long one may have a single dash */
    FL_OPTIONS_OF_SERVER, /* all arguments are left as operands, for the server to read */
} fl_option_style;

typedef struct fl_command fl_command;

typedef struct {
    const fl_option *option;
    const char *value;
} fl_given_option;

/* A command line, once it is read. */
typedef struct {
    const fl_command *command;
    FL_VEC(fl_given_option) options; /* in the order given */
    char **operands;                 /* end with NULL */
    size_t operand_count;
} fl_call;

struct fl_command {
    const char *name;    /* all its words, as in "symbols add" */
    const char *summary; /* NULL keeps it out of lists and completion */
    const char *usage, *about;
    const char *const *examples;
    const fl_option *const *options;
    fl_option_style style;
    const char *operand; /* as an option's value, or else PROGRAM or COMMAND */
    int (*run)(const fl_call *call);

    /* A group has these instead of `run`. Any of its actions accepts the group's own options. */
    const fl_command *const *actions;
};

/* The word that chooses it, such as "add". */
const char *fl_last_word_of(const fl_command *command);
const fl_command *fl_action_named(const fl_command *group, fl_str word);

bool fl_is_given(const fl_call *call, const fl_option *option);
/* The last that was given, or NULL. */
const char *fl_value_of(const fl_call *call, const fl_option *option);
const char *fl_value_or_variable(const fl_call *call, const fl_option *option,
                                 const char *variable);

/* Each of these prints its message, and returns the exit status that goes with it. */
FL_PRINTF(2) int fl_wrong_usage(const fl_command *command, const char *format, ...);
int fl_bad_input(const fl_error *error);

/* Writes all of the buffer to stdout, and empties it. */
bool fl_flush_to_stdout(fl_buffer *output, fl_error *error);
/* The same for a command's last output: frees the buffer, and returns the exit status. */
int fl_finish_with(fl_buffer *output);
