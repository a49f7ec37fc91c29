#include "cli/command.h"
#include "cli/server_program.h"

static int run(int argc, char **argv) {
    return fl_pass_to_server(&fl_serve_command, argc, argv);
}

const fl_command fl_serve_command = {
    .name = "serve",
    .summary = "Run the crash inbox, its dashboard and Symbolicator's API",
    .usage = "[--data DIR] [--listen HOST:PORT] [-c FILE] [OPTION]...",
    .help = "The admin token is $FAULTLINE_TOKEN, else made at the first start, as "
            "DIR/admin-token.\n\n"
            "  --data DIR                    crashes, symbols and accounts (default: the user's)\n"
            "  --listen HOST:PORT            default: 127.0.0.1:3021\n"
            "  -c, --config FILE             settings in YAML; Symbolicator's config.yml works\n"
            "  --source [LAYOUT+]URL         a symbol source, or a folder; may be repeated\n"
            "  --sources FILE                a list of them, in YAML or JSON\n"
            "  --public-url URL              where clients reach it, when behind a proxy\n"
            "  --role ROLE                   in a cluster: ingest, worker or web (default: all)\n"
            "  --symbolicator-routes MODE    open: they need no token; token: they do;\n"
            "                                auto: open only on loopback with no --public-url\n"
            "  --connect-to-reserved-ips     let requests name sources at private addresses\n"
            "  --allow-filesystem-sources    let requests name folders as sources\n"
            "  --log-level LEVEL             error, warn, info or debug\n"
            "  --log-format FORMAT           json or text (default: text on a terminal)\n\n"
            "Each setting in docs/server-settings.md is a flag and a FAULTLINE_* variable too.\n",
    .run = run};
