#include "cli/command.h"
#include "cli/reload_session.h"
#include "wire/reload_pairing.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { GO_ON = -1 };

static int stop_pipe[2];

static void ask_to_stop(int number) {
    (void)number;
    (void)!write(stop_pipe[1], "", 1);
}

/* A second signal of a kind ends the command at once. */
static bool stop_on_signals(fl_error *error) {
    if (pipe(stop_pipe) != 0) {
        return fl_fail_errno(error, "a pipe");
    }
    fcntl(stop_pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(stop_pipe[1], F_SETFD, FD_CLOEXEC);
    struct sigaction action = {.sa_handler = ask_to_stop,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    return true;
}

static int parse_options(int argc, char **argv, fl_session_options *session, const char **keep) {
    enum { HOST = 256, PORT, USB, DEVICE, KEEP, NO_CODE_WRITES, RERUN_TESTS };
    static const struct option options[] = {{"build", required_argument, NULL, 'p'},
                                            {"host", required_argument, NULL, HOST},
                                            {"port", required_argument, NULL, PORT},
                                            {"usb", no_argument, NULL, USB},
                                            {"device", required_argument, NULL, DEVICE},
                                            {"keep", required_argument, NULL, KEEP},
                                            {"no-code-writes", no_argument, NULL, NO_CODE_WRITES},
                                            {"rerun-tests", no_argument, NULL, RERUN_TESTS},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const fl_command *self = &fl_reload_command;
    uint64_t port = FL_RELOAD_DEVICE_PORT;
    for (int option = 0; (option = getopt_long(argc, argv, ":p:h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            session->build_path = optarg;
            break;
        case HOST:
            session->host = optarg;
            break;
        case PORT:
            if (!fl_str_to_number(fl_str_of(optarg), &port) || !port || port > UINT16_MAX) {
                return fl_wrong_usage(self, "--port takes a number from 1 to 65535");
            }
            session->host = session->host ? session->host : "127.0.0.1";
            break;
        case USB:
        case DEVICE:
            session->uses_usb = true;
            session->usb_device = option == DEVICE ? optarg : session->usb_device;
            break;
        case KEEP:
            *keep = optarg;
            break;
        case NO_CODE_WRITES:
            session->forbids_code_writes = true;
            break;
        case RERUN_TESTS:
            session->reruns_tests = true;
            break;
        case 'h':
            return fl_show_help(self);
        default:
            return fl_wrong_option(self, option, argv);
        }
    }
    session->port = (uint16_t)port;
    session->app = argv[optind];
    return argc - optind > 1 ? fl_wrong_usage(self, "more than one app given") : GO_ON;
}

static bool reload_until_stopped(const fl_session_options *options, fl_error *error) {
    fl_session *session = fl_session_open(options, error);
    if (!session) {
        return false;
    }
    bool ok = fl_session_watch(session, error);
    if (ok) {
        fl_complain("watching the sources, and waiting for the app");
        ok = fl_session_run(session, stop_pipe[0], error);
    }
    fl_session_close(session);
    return ok;
}

static int run(int argc, char **argv) {
    fl_session_options options = fl_printing_session_options();
    const char *keep = NULL;
    int status = parse_options(argc, argv, &options, &keep);
    if (status != GO_ON) {
        return status;
    }
    fl_error error;
    char *folder = keep ? fl_make_patch_folder(keep, &error) : NULL;
    options.work_folder = folder;
    bool ok =
        (folder || !keep) && stop_on_signals(&error) && reload_until_stopped(&options, &error);
    free(folder);
    return ok ? FL_EXIT_DONE : fl_bad_input(&error);
}

const fl_command fl_reload_command = {
    .name = "reload",
    .summary = "Load each saved source file into a running app that embeds the reload agent",
    .usage = "[-p BUILD_DIR] [OPTION]... [APP]",
    .help =
        "APP is the executable or bundle that was built. It is needed when several apps run, or\n"
        "when the app runs on another machine. The command goes on until it is interrupted.\n\n"
        "  -p, --build PATH     the build folder, package, Xcode project or build log\n"
        "  --usb                reach the app on the device that is plugged in\n"
        "  --device UDID        the same, on this one of several\n"
        "  --host HOST          reach the app over the network\n"
        "  --port PORT          where it listens (default: 3022)\n"
        "  --keep DIR           save the patches there, for `faultline symbolicate -s DIR`\n"
        "  --no-code-writes     only replace pointers, as on a device that forbids more\n"
        "  --rerun-tests        run the XCTest cases of each reloaded file\n",
    .run = run};
