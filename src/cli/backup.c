#include "cli/commands.h"
#include "cli/server_program.h"

static const fl_option *const options[] = {&fl_data_option, &fl_server_store_option,
                                           &fl_config_option, NULL};

static int run(const fl_call *call) {
    if (call->operand_count != 1 || !*call->operands[0]) {
        return fl_wrong_usage(call->command, "backup needs the name of one new folder");
    }
    const char *arguments[2 * FL_COUNT(options)] = {call->operands[0]};
    size_t count = 1;
    for (const fl_option *const *option = options; *option; option++) {
        if (fl_is_given(call, *option)) {
            arguments[count++] = (*option)->name;
            arguments[count++] = fl_value_of(call, *option);
        }
    }
    return fl_become_server("backup", count, (char *const *)arguments);
}

const fl_command fl_backup_command = {
    .name = "backup",
    .summary = "Copy a server's crashes and symbols, even while it runs",
    .usage = "[--data DIR] [--store DIR] [-c FILE] DESTINATION",
    .about = "DESTINATION becomes a data folder, with the accounts too: to restore, run `faultline "
             "serve --data` on it. The options, and the FAULTLINE_* variables, are those that the "
             "server was given.",
    .examples = FL_LIST(char, "faultline backup --data /var/lib/faultline /backups/monday"),
    .options = options,
    .operand = "DIR",
    .run = run};
