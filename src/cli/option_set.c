#include "cli/option_set.h"

#include "cli/common_options.h"

const fl_option *fl_option_spelled(const fl_option_set *set, fl_str word) {
    for (size_t i = 0; i < set->count; i++) {
        const fl_option *option = set->items[i];
        if ((option->name && fl_str_is(word, option->name)) ||
            (word.len == 2 && word.ptr[0] == '-' && word.ptr[1] == option->letter)) {
            return option;
        }
    }
    return NULL;
}

void fl_option_set_add(fl_option_set *set, const fl_option *const *options) {
    for (; options && *options && set->count < FL_MAX_OPTIONS; options++) {
        if (!fl_option_spelled(set, fl_str_of((*options)->name))) {
            set->items[set->count++] = *options;
        }
    }
}

fl_option_set fl_options_of(const fl_command *command) {
    fl_option_set set = {0};
    fl_option_set_add(&set, command->options);
    bool is_root = !*command->name;
    for (const fl_command *const *action = command->actions; !is_root && action && *action;
         action++) {
        fl_option_set_add(&set, (*action)->options);
    }
    fl_option_set_add(&set, FL_LIST(fl_option, &fl_help_option));
    return set;
}
