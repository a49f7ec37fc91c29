#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/server_program.h"

static const fl_option listen_option = {"--listen", 0, "HOST:PORT",
                                        "where to listen (default: 127.0.0.1:3021)"};
static const fl_option public_url_option = {"--public-url", 0, "URL",
                                            "where clients reach it, when behind a proxy"};
static const fl_option role_option = {"--role", 0, "all|ingest|worker|web",
                                      "what it does in a cluster; commas join several"};
static const fl_option routes_option = {
    "--symbolicator-routes", 0, "auto|open|token",
    "whether they need a token; under auto they are open only on loopback with no --public-url"};
static const fl_option reserved_option = {"--connect-to-reserved-ips", 0, NULL,
                                          "let requests name sources at private addresses"};
static const fl_option filesystem_option = {"--allow-filesystem-sources", 0, NULL,
                                            "let requests name folders as sources"};
static const fl_option log_level_option = {"--log-level", 0, "error|warn|info|debug",
                                           "how much to log (default: info)"};
static const fl_option log_format_option = {"--log-format", 0, "json|text",
                                            "how to log (default: text on a terminal)"};

const fl_command fl_serve_command = {
    .name = "serve",
    .summary = "Run the crash inbox, its dashboard and Symbolicator's API",
    .usage = "[--data DIR] [--listen HOST:PORT] [-c FILE] [OPTION]...",
    .about = "The admin token is $FAULTLINE_TOKEN, else made at the first start, as "
             "DIR/admin-token. Each setting in docs/server-settings.md is a flag and a FAULTLINE_* "
             "variable too, and Symbolicator's config.yml works as the file of settings.",
    .examples =
        FL_LIST(char, "faultline serve --data crashes",
                "faultline serve -c faultline.yml --public-url https://crashes.example.com"),
    .options = FL_LIST(fl_option, &fl_data_option, &fl_server_store_option, &listen_option,
                       &fl_config_option, &fl_one_source_option, &fl_source_list_option,
                       &public_url_option, &role_option, &routes_option, &reserved_option,
                       &filesystem_option, &log_level_option, &log_format_option),
    .style = FL_OPTIONS_OF_SERVER,
    .run = fl_pass_to_server};
