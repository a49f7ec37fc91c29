#include "base/file.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/dispatch.h"
#include "cli/help.h"
#include "cli/mistakes.h"

#include <signal.h>
#include <unistd.h>

static int show_help(const fl_call *call) {
    const fl_command *command = &fl_root_command;
    for (char **word = call->operands; *word && command->actions; word++) {
        const fl_command *action = fl_action_named(command, fl_str_of(*word));
        if (!action) {
            return fl_unknown_action(command, *word);
        }
        command = action;
    }
    return fl_show_help(command);
}

static int show_version(const fl_call *call) {
    (void)call;
    fl_buffer out = {0};
    fl_put(&out, "faultline " FL_VERSION "\n");
    return fl_finish_with(&out);
}

static const fl_command help_command = {.name = "help",
                                        .summary = "Show a command's options and examples",
                                        .usage = "[COMMAND [ACTION]]",
                                        .examples = FL_LIST(char, "faultline help symbols upload"),
                                        .operand = "COMMAND",
                                        .run = show_help};

static const fl_command version_command = {.name = "version",
                                           .summary = "Print Faultline's version",
                                           .usage = "[--help]",
                                           .examples = FL_LIST(char, "faultline version"),
                                           .run = show_version};

const fl_command fl_root_command = {
    .name = "",
    .usage = "COMMAND [ARGUMENT]...",
    .about = "Faultline turns crashes into functions, files and lines. Each command has --help, "
             "and `man faultline` has them all.",
    .examples = FL_LIST(char, "faultline symbolicate -s MyApp.app.dSYM MyApp.ips",
                        "faultline run -- ./server --port 8080", "faultline serve --data crashes"),
    .actions = FL_LIST(fl_command, &fl_symbolicate_command, &fl_atos_command,
                       &fl_symbolicatecrash_command, &fl_symbols_command, &fl_index_command,
                       &fl_demangle_command, &fl_run_command, &fl_reload_command, &fl_patch_command,
                       &fl_compile_commands_command, &fl_record_command, &fl_serve_command,
                       &fl_tokens_command, &fl_backup_command, &fl_dead_letters_command,
                       &fl_migrate_command, &fl_completion_command, &help_command, &version_command,
                       &fl_complete_command, &fl_convert_download_command)};

static const fl_command *command_for(fl_str word) {
    if (fl_str_is(word, "--help") || fl_str_is(word, "-h")) {
        return &help_command;
    }
    return fl_str_is(word, "--version") ? &version_command
                                        : fl_action_named(&fl_root_command, word);
}

static int ask_for_a_command(void) {
    fl_buffer help = {0};
    fl_put_help(&help, STDERR_FILENO, &fl_root_command);
    fl_write_all(STDERR_FILENO, fl_buffer_str(&help));
    fl_buffer_free(&help);
    return FL_EXIT_USAGE;
}

int main(int argc, char **argv) {
    /* A limit on file size is then an error to report, and leaves no temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    /* Links named atos and symbolicatecrash stand in for Apple's tools. */
    const fl_command *command =
        fl_action_named(&fl_root_command, fl_path_basename(fl_str_of(argv[0])));
    if (command) {
        return fl_dispatch(command, argc, argv);
    }
    if (argc < 2) {
        return ask_for_a_command();
    }
    command = command_for(fl_str_of(argv[1]));
    return command ? fl_dispatch(command, argc - 1, argv + 1)
                   : fl_unknown_action(&fl_root_command, argv[1]);
}
