#include "cli/batch.h"
#include "cli/commands.h"

#include <stdio.h>

static const fl_option dsym_option = {"--dsym", 'd', "PATH", "a dSYM to use; repeatable"};
static const fl_option output_option = {"--output", 'o', "FILE",
                                        "write there instead of to stdout"};
static const fl_option verbose_option = {"--verbose", 'v', NULL, "say how many frames were named"};
static const fl_option spotlight_options[] = {
    {"--spotlight", 0, NULL,
     "accepted, as is --nospotlight; Xcode's folders are searched directly"},
    {.name = "--nospotlight"},
    {.name = "--no-spotlight"}};

/* Apple's script goes on past a path that it cannot use. */
static void add_path(fl_finder *finder, const char *path) {
    fl_error error;
    if (!fl_finder_add_path(finder, path, &error)) {
        fl_warn("%s", error.message);
    }
}

static int symbolicate(const fl_call *call, fl_finder *finder) {
    for (size_t i = 0; i < call->options.count; i++) {
        if (call->options.items[i].option == &dsym_option) {
            add_path(finder, call->options.items[i].value);
        }
    }
    for (size_t i = 1; i < call->operand_count; i++) {
        add_path(finder, call->operands[i]);
    }
    fl_error error;
    if (!fl_finder_use_places(finder, NULL, &error)) {
        return fl_bad_input(&error);
    }
    fl_batch batch = {.reports = (const char *const *)call->operands,
                      .report_count = 1,
                      .output = fl_value_of(call, &output_option),
                      .options.imitates_symbolicatecrash = true,
                      .is_verbose = fl_is_given(call, &verbose_option)};
    fl_batch_search_beside(&batch, finder);
    fl_batch_summary summary = fl_batch_run(&batch, finder);
    if (!summary.has_failure && !summary.named_frames) {
        fputs("No symbolic information found\n", stderr);
    }
    return summary.has_failure ? FL_EXIT_BAD_INPUT : FL_EXIT_DONE;
}

static int run(const fl_call *call) {
    if (!call->operand_count) {
        return fl_wrong_usage(call->command, "no report given; - reads stdin");
    }
    fl_finder finder;
    fl_finder_init(&finder);
    int status = symbolicate(call, &finder);
    fl_finder_free(&finder);
    return status;
}

const fl_command fl_symbolicatecrash_command = {
    .name = "symbolicatecrash",
    .summary = "Symbolicate with the flags and output of Apple's script",
    .usage = "[OPTION]... REPORT [SEARCH_PATH]...",
    .about = "Like Apple's script, this shows no inlined calls and does not adjust return "
             "addresses. `faultline symbolicate` does both.",
    .examples =
        FL_LIST(char, "faultline symbolicatecrash -d MyApp.app.dSYM -o named.crash MyApp.crash"),
    .options = FL_LIST(fl_option, &dsym_option, &output_option, &verbose_option,
                       &spotlight_options[0], &spotlight_options[1], &spotlight_options[2]),
    .style = FL_OPTIONS_OF_APPLE,
    .operand = "PATH",
    .run = run};
