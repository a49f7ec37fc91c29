#include "cli/command.h"
#include "cli/server_program.h"

static int run(int argc, char **argv) {
    static const char *const words[] = {"list", "replay", "discard", "--help", "-h"};
    for (size_t i = 0; argc > 1 && i < FL_COUNT(words); i++) {
        if (strcmp(argv[1], words[i]) == 0) {
            return fl_pass_to_server(&fl_dead_letters_command, argc, argv);
        }
    }
    return fl_wrong_usage(&fl_dead_letters_command, "dead-letters needs list, replay or discard");
}

const fl_command fl_dead_letters_command = {
    .name = "dead-letters",
    .summary = "List, replay or discard the messages that a cluster's workers set aside",
    .usage = "list|replay|discard [-c FILE] [OPTION]...",
    .help = "  list                 each one's time, project, event id and reason\n"
            "  replay               queue them again\n"
            "  discard              leave them out of later lists and replays\n"
            "  -c, --config FILE    the cluster's settings\n\n"
            "It takes the same flags and FAULTLINE_* variables as `faultline serve`.\n",
    .run = run};
