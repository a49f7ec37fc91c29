#include "cli/help.h"

#include "cli/option_set.h"
#include "console/colour.h"

#include <unistd.h>

enum { WIDTH = 80, ACTION_COLUMN = 20, OPTION_COLUMN = 26, USAGE_COLUMN = 11 };

static size_t column_of(const fl_buffer *out) {
    size_t line_end = fl_str_find_last_char(fl_buffer_str(out), '\n');
    return line_end == FL_NOT_FOUND ? out->len : out->len - line_end - 1;
}

/* Goes on from `column`, and ends the last line. Further lines begin at `indent`. */
static void put_wrapped(fl_buffer *out, size_t column, const char *text, size_t indent) {
    fl_str rest = fl_str_of(text);
    for (bool is_first = true; rest.len; is_first = false) {
        fl_str word = fl_str_next_word(&rest);
        if (!is_first && column + 1 + word.len > WIDTH) {
            fl_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            fl_put_char(out, ' ');
            column++;
        }
        fl_put_str(out, word);
        column += word.len;
    }
    fl_put_char(out, '\n');
}

/* Puts the text in a column beside the label that is on this line, or under a long one. */
static void put_beside(fl_buffer *out, const char *text, size_t column) {
    fl_put(out, column_of(out) + 2 > column ? "\n" : "");
    fl_printf(out, "%*s", (int)(column - column_of(out)), "");
    put_wrapped(out, column, text, column);
}

static void put_heading(fl_buffer *out, int descriptor, const char *heading) {
    fl_put_char(out, '\n');
    fl_put_coloured(out, descriptor, FL_BOLD, fl_str_of(heading));
    fl_put_char(out, '\n');
}

static void put_actions(fl_buffer *out, const fl_command *group) {
    for (const fl_command *const *action = group->actions; *action; action++) {
        if ((*action)->summary) {
            fl_printf(out, "  %s", fl_last_word_of(*action));
            put_beside(out, (*action)->summary, ACTION_COLUMN);
        }
    }
}

static void put_option(fl_buffer *out, const fl_option *option) {
    fl_put(out, "  ");
    if (option->letter) {
        fl_printf(out, "-%c%s", option->letter, option->name ? ", " : "");
    }
    fl_put_str(out, fl_str_of(option->name));
    if (option->value) {
        fl_printf(out, " %s", option->value);
    }
    put_beside(out, option->help, OPTION_COLUMN);
}

static void put_options(fl_buffer *out, const fl_command *command) {
    fl_option_set set = fl_options_of(command);
    for (size_t i = 0; i < set.count; i++) {
        if (set.items[i]->help) {
            put_option(out, set.items[i]);
        }
    }
}

void fl_put_help(fl_buffer *out, int descriptor, const fl_command *command) {
    bool is_root = !*command->name;
    fl_printf(out, "usage: faultline %s%s", command->name, is_root ? "" : " ");
    put_wrapped(out, column_of(out), command->usage, USAGE_COLUMN);
    if (command->summary) {
        fl_printf(out, "\n%s.\n", command->summary);
    }
    if (command->about) {
        fl_put_char(out, '\n');
        put_wrapped(out, 0, command->about, 0);
    }
    put_heading(out, descriptor,
                !command->actions ? "Options:"
                : is_root         ? "Commands:"
                                  : "Actions:");
    (command->actions ? put_actions : put_options)(out, command);
    if (command->examples) {
        put_heading(out, descriptor, "Examples:");
    }
    for (const char *const *example = command->examples; example && *example; example++) {
        fl_printf(out, "  %s\n", *example);
    }
}

int fl_show_help(const fl_command *command) {
    fl_buffer out = {0};
    fl_put_help(&out, STDOUT_FILENO, command);
    return fl_finish_with(&out);
}
