#include "cli/commands.h"
#include "cli/server_program.h"

const fl_command fl_migrate_command = {
    .name = "migrate",
    .summary = "Copy all that a single server has into a new cluster",
    .usage = "[--data DIR] [--store DIR] -c FILE [OPTION]...",
    .about =
        "Stop the server first. Its data is only read, and the copy is checked. If the command "
        "is interrupted, run it again. The settings name PostgreSQL, ClickHouse, Kafka and S3, "
        "and may also be flags and FAULTLINE_* variables, as for `faultline serve`.",
    .examples = FL_LIST(char, "faultline migrate --data /var/lib/faultline -c cluster.yml"),
    .options = FL_LIST(fl_option, &fl_data_option, &fl_server_store_option, &fl_config_option),
    .style = FL_OPTIONS_OF_SERVER,
    .run = fl_pass_to_server};
