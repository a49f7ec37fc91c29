#include "cli/commands.h"
#include "reload/commands/cache.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static int run(const fl_call *call) {
    if (!call->operand_count) {
        return fl_wrong_usage(call->command, "no compiler is given");
    }
    fl_error error;
    if (!fl_record_command_line(
            (fl_arguments){(const char *const *)call->operands, call->operand_count}, &error)) {
        fl_warn("the command was not recorded: %s", error.message);
    }
    signal(SIGXFSZ, SIG_DFL);
    execvp(call->operands[0], call->operands);
    fl_complain("%s: %s, so it cannot be run", call->operands[0], strerror(errno));
    return FL_EXIT_BAD_INPUT;
}

const fl_command fl_record_command = {.name = "record",
                                      .summary =
                                          "Run a compiler, and keep its command for hot reload",
                                      .usage = "COMPILER [ARGUMENT]...",
                                      .about = "It is for builds that log no commands.",
                                      .examples = FL_LIST(char, "make CC=\"faultline record cc\""),
                                      .style = FL_OPTIONS_FIRST,
                                      .operand = "PROGRAM",
                                      .run = run};
