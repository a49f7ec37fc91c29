#include "base/path.h"
#include "cli/command.h"

#include <signal.h>
#include <stdio.h>

static const fl_command *const commands[] = {&fl_symbolicate_command,
                                             &fl_atos_command,
                                             &fl_symbolicatecrash_command,
                                             &fl_symbols_command,
                                             &fl_index_command,
                                             &fl_demangle_command,
                                             &fl_run_command,
                                             &fl_reload_command,
                                             &fl_patch_command,
                                             &fl_compile_commands_command,
                                             &fl_record_command,
                                             &fl_serve_command,
                                             &fl_tokens_command,
                                             &fl_backup_command,
                                             &fl_dead_letters_command,
                                             &fl_migrate_command,
                                             &fl_convert_download_command};

static const fl_command *command_named(fl_str name) {
    for (size_t i = 0; i < FL_COUNT(commands); i++) {
        if (fl_str_is(name, commands[i]->name)) {
            return commands[i];
        }
    }
    return NULL;
}

static void list_commands(FILE *stream) {
    fputs("usage: faultline COMMAND [ARGUMENT]...\n\n", stream);
    for (size_t i = 0; i < FL_COUNT(commands); i++) {
        if (commands[i]->summary) {
            fprintf(stream, "  %-18s%s\n", commands[i]->name, commands[i]->summary);
        }
    }
    fputs("\n`faultline COMMAND --help` lists a command's options.\n", stream);
}

int main(int argc, char **argv) {
    /* A limit on file size is then an error to report, and leaves no temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    /* Links named atos and symbolicatecrash stand in for Apple's tools. */
    const fl_command *command = command_named(fl_path_basename(fl_str_of(argv[0])));
    if (command) {
        return command->run(argc, argv);
    }
    fl_str word = fl_str_of(argc > 1 ? argv[1] : NULL);
    command = command_named(word);
    if (command) {
        return command->run(argc - 1, argv + 1);
    }
    if (fl_str_is(word, "--version") || fl_str_is(word, "version")) {
        puts("faultline " FL_VERSION);
        return FL_EXIT_DONE;
    }
    if (fl_str_is(word, "--help") || fl_str_is(word, "-h") || fl_str_is(word, "help")) {
        command = command_named(fl_str_of(argc > 2 ? argv[2] : NULL));
        if (command) {
            return fl_show_help(command);
        }
        list_commands(stdout);
        return FL_EXIT_DONE;
    }
    if (argc > 1) {
        fl_complain("unknown command '%s'", argv[1]);
    }
    list_commands(stderr);
    return FL_EXIT_USAGE;
}
