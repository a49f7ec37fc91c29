#include "demangle/demangle.h"
#include "cli/commands.h"
#include "cli/line_stream.h"

static void put_name(fl_str name, fl_name_style style, fl_buffer *output) {
    if (!fl_demangle(fl_str_trim(name), style, output)) {
        fl_put_str(output, name);
    }
    fl_put_char(output, '\n');
}

static void put_names(void *style, fl_str lines, fl_buffer *output) {
    while (lines.len) {
        put_name(fl_str_next_part(&lines, '\n'), *(const fl_name_style *)style, output);
    }
}

static const fl_option simplified_option = {"--simplified", 0, NULL,
                                            "the short form that crash reports show"};

static int run(const fl_call *call) {
    fl_name_style style = fl_is_given(call, &simplified_option) ? FL_NAMES_APPLE : FL_NAMES_FULL;
    char **names = call->operands;
    size_t name_count = 0;
    /* A name may begin with a dash, so after the first one only this option counts. */
    for (char **word = call->operands; *word; word++) {
        if (strcmp(*word, simplified_option.name) == 0) {
            style = FL_NAMES_APPLE;
        } else {
            names[name_count++] = *word;
        }
    }
    if (!name_count) {
        fl_error error;
        return fl_answer_lines("-", put_names, &style, &error) ? FL_EXIT_DONE
                                                               : fl_bad_input(&error);
    }
    fl_buffer output = {0};
    for (size_t i = 0; i < name_count; i++) {
        put_name(fl_str_of(names[i]), style, &output);
    }
    return fl_finish_with(&output);
}

const fl_command fl_demangle_command = {
    .name = "demangle",
    .summary = "Make Swift, C++ and Rust names readable",
    .usage = "[--simplified] [NAME]...",
    .about = "With no NAME, each line of stdin is one. An unknown name comes back unchanged.",
    .examples = FL_LIST(char, "faultline demangle '$s4Shop4CartV5totalSiyF' _ZN4shop4Cart5totalEv",
                        "faultline demangle --simplified < names.txt"),
    .options = FL_LIST(fl_option, &simplified_option),
    .style = FL_OPTIONS_FIRST,
    .operand = "NAME",
    .run = run};
