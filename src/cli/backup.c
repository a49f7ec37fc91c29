#include "cli/command.h"
#include "cli/server_program.h"

enum { DATA, STORE, CONFIG, SETTING_COUNT };

static int back_up(char *destination, char *const *values) {
    static char *const flags[] = {[DATA] = "--data", [STORE] = "--store", [CONFIG] = "--config"};
    char *arguments[1 + (2 * SETTING_COUNT)] = {destination};
    int count = 1;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (values[i]) {
            arguments[count++] = flags[i];
            arguments[count++] = values[i];
        }
    }
    return fl_become_server("backup", count, arguments);
}

static int run(int argc, char **argv) {
    static const struct option options[] = {{"data", required_argument, NULL, 'd'},
                                            {"store", required_argument, NULL, 's'},
                                            {"config", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    char *values[SETTING_COUNT] = {0};
    for (int option = 0; (option = getopt_long(argc, argv, ":c:h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            values[DATA] = optarg;
            break;
        case 's':
            values[STORE] = optarg;
            break;
        case 'c':
            values[CONFIG] = optarg;
            break;
        case 'h':
            return fl_show_help(&fl_backup_command);
        default:
            return fl_wrong_option(&fl_backup_command, option, argv);
        }
    }
    if (argc - optind != 1 || !*argv[optind]) {
        return fl_wrong_usage(&fl_backup_command, "backup needs the name of one new folder");
    }
    return back_up(argv[optind], values);
}

const fl_command fl_backup_command = {
    .name = "backup",
    .summary = "Copy a server's crashes, accounts and symbols, even while it runs",
    .usage = "[--data DIR] [--store DIR] [-c FILE] DESTINATION",
    .help = "DESTINATION becomes a data folder: to restore, run `faultline serve --data` on it.\n"
            "The options, and the FAULTLINE_* variables, are those that the server was given.\n\n"
            "  --data DIR           its data folder (default: the user's)\n"
            "  --store DIR          its symbols, if they are not in that folder\n"
            "  -c, --config FILE    its settings\n",
    .run = run};
