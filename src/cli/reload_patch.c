#include "cli/command.h"
#include "cli/reload_session.h"
#include "io/folder.h"

#include <stdlib.h>

static bool write_patch(fl_session_options *options, char *const *sources, const char *output,
                        fl_error *error) {
    char *folder = fl_make_patch_folder(NULL, error);
    if (!folder) {
        return false;
    }
    options->work_folder = folder;
    fl_session *session = fl_session_open(options, error);
    bool ok = session && fl_session_write_patch(session, sources, output, error);
    if (session) {
        fl_session_close(session);
    }
    fl_remove_tree(folder);
    free(folder);
    return ok;
}

/* With or without 0x, since /proc has none. */
static bool read_address(const char *argument, uint64_t *address) {
    fl_str text = fl_str_of(argument);
    fl_str_eat(&text, "0x");
    return fl_str_eat_hex_digits(&text, address) && !text.len;
}

static int run(int argc, char **argv) {
    static const struct option options[] = {{"build", required_argument, NULL, 'p'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"load-address", required_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const fl_command *self = &fl_patch_command;
    fl_session_options session = fl_printing_session_options();
    const char *output = NULL;
    for (int option = 0; (option = getopt_long(argc, argv, ":p:o:l:h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            session.build_path = optarg;
            break;
        case 'o':
            output = optarg;
            break;
        case 'l':
            if (!read_address(optarg, &session.load_address)) {
                return fl_wrong_usage(self, "--load-address takes a hexadecimal address");
            }
            break;
        case 'h':
            return fl_show_help(self);
        default:
            return fl_wrong_option(self, option, argv);
        }
    }
    if (!output || argc - optind < 2) {
        return fl_wrong_usage(self, output ? "give an executable and a source" : "no -o given");
    }
    session.app = argv[optind];
    fl_error error;
    return write_patch(&session, argv + optind + 1, output, &error) ? FL_EXIT_DONE
                                                                    : fl_bad_input(&error);
}

const fl_command fl_patch_command = {
    .name = "patch",
    .summary = "Write the library that a reload of some sources would load",
    .usage = "[-p BUILD_DIR] [-l ADDRESS] -o LIBRARY EXECUTABLE SOURCE...",
    .help = "The sources are compiled, checked and linked against the executable, which need not\n"
            "be running. A header stands for the sources that include it.\n\n"
            "  -p, --build PATH     the build folder, package, Xcode project or build log\n"
            "  -o, --output FILE    where the library goes\n"
            "  -l, --load-address ADDRESS\n"
            "                       where a position-independent ELF executable is loaded\n",
    .run = run};
