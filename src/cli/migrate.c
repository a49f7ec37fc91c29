#include "cli/command.h"
#include "cli/server_program.h"

static int run(int argc, char **argv) {
    return fl_pass_to_server(&fl_migrate_command, argc, argv);
}

const fl_command fl_migrate_command = {
    .name = "migrate",
    .summary = "Copy all that a single server has into a new cluster",
    .usage = "[--data DIR] [--store DIR] -c FILE [OPTION]...",
    .help =
        "Stop the server first. Its data is only read, and the copy is checked. If the command\n"
        "is interrupted, run it again.\n\n"
        "  --data DIR           the server's data folder (default: the user's)\n"
        "  --store DIR          its symbols, if they are not in that folder\n"
        "  -c, --config FILE    settings that name PostgreSQL, ClickHouse, Kafka and S3\n\n"
        "It takes the same flags and FAULTLINE_* variables as `faultline serve`.\n",
    .run = run};
