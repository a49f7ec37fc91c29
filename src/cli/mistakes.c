#include "cli/mistakes.h"

#include "cli/option_set.h"

#include <unistd.h>

enum { MAX_WORD_LENGTH = 40 };

/* The names that are nearest to what was typed, joined by "or". */
typedef struct {
    fl_str typed;
    size_t distance;
    fl_buffer names;
} guesses;

/* How many letters must be added, dropped or changed. */
static size_t edit_distance(fl_str typed, fl_str known) {
    size_t row[MAX_WORD_LENGTH + 1];
    typed = fl_str_take(typed, MAX_WORD_LENGTH);
    for (size_t i = 0; i <= typed.len; i++) {
        row[i] = i;
    }
    for (size_t k = 0; k < known.len; k++) {
        size_t diagonal = row[0]++;
        for (size_t i = 0; i < typed.len; i++) {
            size_t changed = diagonal + (fl_lower(typed.ptr[i]) != fl_lower(known.ptr[k]));
            diagonal = row[i + 1];
            row[i + 1] = fl_min(changed, fl_min(row[i], diagonal) + 1);
        }
    }
    return row[typed.len];
}

static fl_str without_dashes(fl_str word) {
    while (fl_str_eat(&word, "-")) {
    }
    return word;
}

static guesses guesses_for(fl_str typed) {
    typed = without_dashes(typed);
    return (guesses){.typed = typed, .distance = (typed.len + 2) / 3};
}

/* Offers `name`, and `value` after it, if `known` is as near as any so far. */
static void consider(guesses *g, fl_str known, const char *name, fl_str value) {
    bool is_begun = g->typed.len && fl_str_ieq(g->typed, fl_str_take(known, g->typed.len));
    size_t distance = is_begun ? 0 : edit_distance(g->typed, known);
    if (distance < g->distance) {
        g->distance = distance;
        g->names.len = 0;
    }
    if (distance == g->distance) {
        fl_printf(&g->names, "%s`%s%s%.*s`", g->names.len ? " or " : "", name, value.len ? " " : "",
                  FL_STR_ARG(value));
    }
}

static int tell(const fl_command *command, const char *mistake, guesses *g) {
    int status = g->names.len ? fl_wrong_usage(command, "%s; did you mean %s?", mistake,
                                               fl_buffer_cstring(&g->names))
                              : fl_wrong_usage(command, "%s", mistake);
    fl_buffer_free(&g->names);
    return status;
}

static void consider_actions(guesses *g, const fl_command *group) {
    for (const fl_command *const *action = group->actions; action && *action; action++) {
        if ((*action)->summary) {
            consider(g, fl_str_of(fl_last_word_of(*action)), (*action)->name, FL_NO_STR);
            consider_actions(g, *action);
        }
    }
}

int fl_unknown_action(const fl_command *group, const char *word) {
    fl_error mistake;
    fl_error_set(&mistake, "unknown %s '%s'", *group->name ? "action" : "command", word);
    guesses g = guesses_for(fl_str_of(word));
    consider_actions(&g, group);
    if (!g.names.len && !*group->name && access(word, F_OK) == 0) {
        fl_printf(&g.names, "`faultline symbolicate %s`", word);
    }
    return tell(group, mistake.message, &g);
}

/* Its choices count too, so that --json leads to --format json. */
static void consider_option(guesses *g, const fl_option *option) {
    consider(g, without_dashes(fl_str_of(option->name)), option->name, FL_NO_STR);
    for (fl_str rest = fl_str_of(option->value); rest.len && strchr(option->value, '|');) {
        fl_str choice = fl_str_next_part(&rest, '|');
        if (fl_str_ieq(choice, g->typed)) {
            consider(g, choice, option->name, choice);
        }
    }
}

int fl_unknown_option(const fl_command *command, const char *word) {
    fl_str value = fl_str_of(word);
    fl_str name = fl_str_next_part(&value, '=');
    fl_option_set set = fl_options_of(command);
    if (fl_option_spelled(&set, name)) {
        return fl_wrong_usage(command, "%.*s takes no value", FL_STR_ARG(name));
    }
    guesses g = guesses_for(name);
    for (size_t i = 0; i < set.count; i++) {
        if (set.items[i]->name && set.items[i]->help) {
            consider_option(&g, set.items[i]);
        }
    }
    fl_error mistake;
    fl_error_set(&mistake, "unknown option %.*s", FL_STR_ARG(name));
    return tell(command, mistake.message, &g);
}
