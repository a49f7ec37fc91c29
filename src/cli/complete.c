/* What the shells' scripts call at a tab. It is not listed for users.
 *
 * Its operands are the words after `faultline`, up to the one that is being typed. The first line
 * of its answer is files, folders, programs or words. Each of the words follows on a line, with a
 * tab before its description. The shell keeps those that fit what is typed. */
#include "cli/commands.h"
#include "cli/option_set.h"

/* Where the words so far have led. */
typedef struct {
    const fl_command *command;
    const fl_option *awaited; /* whose value comes next */
    size_t operand_count;
    bool options_are_over, asks_for_help;
} position;

static bool operand_is(const fl_command *command, const char *kind) {
    return fl_str_is(fl_str_of(command->operand), kind);
}

static void pass_operand(position *at, fl_str word) {
    const fl_command *action = fl_action_named(at->command, word);
    if (action && operand_is(action, "COMMAND")) {
        at->asks_for_help = true;
    } else if (action) {
        at->command = action;
    } else {
        at->operand_count++;
        at->options_are_over |= at->command->style == FL_OPTIONS_FIRST;
    }
}

static void pass(position *at, fl_str word) {
    if (at->awaited) {
        at->awaited = NULL;
    } else if (at->options_are_over || word.len < 2 || word.ptr[0] != '-') {
        pass_operand(at, word);
    } else {
        fl_option_set set = fl_options_of(at->command);
        const fl_option *option = fl_option_spelled(&set, word);
        at->awaited = option && option->value ? option : NULL;
        at->options_are_over = fl_str_is(word, "--");
    }
}

static void put_values(fl_buffer *out, fl_str kind) {
    if (fl_str_is(kind, "FILE") || fl_str_is(kind, "PATH")) {
        fl_put(out, "files\n");
        return;
    }
    fl_put(out, fl_str_is(kind, "DIR") ? "folders\n" : "words\n");
    bool has_choices = fl_str_find_char(kind, '|') != FL_NOT_FOUND;
    while (has_choices && kind.len) {
        fl_put_str(out, fl_str_next_part(&kind, '|'));
        fl_put(out, "\t\n");
    }
}

static void put_options(fl_buffer *out, const fl_option_set *set) {
    fl_put(out, "words\n");
    for (size_t i = 0; i < set->count; i++) {
        const fl_option *option = set->items[i];
        if (option->help && option->name) {
            fl_printf(out, "%s\t%s\n", option->name, option->help);
        }
        if (option->help && option->letter) {
            fl_printf(out, "-%c\t%s\n", option->letter, option->help);
        }
    }
}

static void put_actions(fl_buffer *out, const position *at) {
    fl_put(out, "words\n");
    for (const fl_command *const *action = at->command->actions;
         !at->operand_count && action && *action; action++) {
        if ((*action)->summary) {
            fl_printf(out, "%s\t%s\n", fl_last_word_of(*action), (*action)->summary);
        }
    }
}

static void put_candidates(fl_buffer *out, const position *at, fl_str typed) {
    fl_option_set set = fl_options_of(at->command);
    bool is_option = !at->options_are_over && fl_str_starts(typed, "-");
    size_t equals = fl_str_find_char(typed, '=');
    if (at->awaited || (is_option && equals != FL_NOT_FOUND)) {
        const fl_option *option =
            at->awaited ? at->awaited : fl_option_spelled(&set, fl_str_take(typed, equals));
        put_values(out, fl_str_of(option ? option->value : NULL));
    } else if (at->asks_for_help || (at->command->actions && !is_option)) {
        put_actions(out, at);
    } else if (is_option || (!at->command->operand && !at->options_are_over)) {
        put_options(out, &set);
    } else if (operand_is(at->command, "PROGRAM")) {
        fl_put(out, at->operand_count ? "files\n" : "programs\n");
    } else {
        put_values(out, fl_str_of(at->command->operand));
    }
}

static int run(const fl_call *call) {
    position at = {.command = &fl_root_command};
    char **word = call->operands;
    for (; word[0] && word[1]; word++) {
        pass(&at, fl_str_of(*word));
    }
    fl_buffer out = {0};
    put_candidates(&out, &at, fl_str_of(*word));
    return fl_finish_with(&out);
}

const fl_command fl_complete_command = {.name = "complete", .usage = "-- WORD...", .run = run};
