#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/reload_session.h"
#include "wire/reload_pairing.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const fl_option usb_option = {"--usb", 0, NULL,
                                     "reach the app on the device that is plugged in"};
static const fl_option device_option = {"--device", 0, "UDID",
                                        "reach it on this one of several devices"};
static const fl_option host_option = {"--host", 0, "HOST", "reach the app over the network"};
static const fl_option port_option = {"--port", 0, "PORT", "where it listens (default: 3022)"};
static const fl_option keep_option = {"--keep", 0, "DIR",
                                      "save the patches there, for `faultline symbolicate -s DIR`"};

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

static bool read_destination(const fl_call *call, fl_session_options *session) {
    const char *given_port = fl_value_of(call, &port_option);
    const char *host = fl_value_of(call, &host_option);
    uint64_t port = FL_RELOAD_DEVICE_PORT;
    if (given_port &&
        (!fl_str_to_number(fl_str_of(given_port), &port) || !port || port > UINT16_MAX)) {
        return false;
    }
    session->port = (uint16_t)port;
    session->host = host || !given_port ? host : "127.0.0.1";
    session->usb_device = fl_value_of(call, &device_option);
    session->uses_usb = session->usb_device || fl_is_given(call, &usb_option);
    return true;
}

static bool reload_until_stopped(const fl_session_options *options, fl_error *error) {
    fl_session *session = fl_session_open(options, error);
    if (!session) {
        return false;
    }
    bool ok = fl_session_watch(session, error);
    if (ok) {
        fl_note("watching the sources, and waiting for the app");
        ok = fl_session_run(session, stop_pipe[0], error);
    }
    fl_session_close(session);
    return ok;
}

static int run(const fl_call *call) {
    fl_session_options options = fl_session_options_of(call);
    const char *keep = fl_value_of(call, &keep_option);
    if (!read_destination(call, &options)) {
        return fl_wrong_usage(call->command, "--port takes a number from 1 to 65535");
    }
    if (call->operand_count > 1) {
        return fl_wrong_usage(call->command, "more than one app given");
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
    .summary = "Load each saved source file into a running app",
    .usage = "[-p PATH] [OPTION]... [APP]",
    .about =
        "The app must embed the reload agent; for any other, use `faultline run --reload`. APP "
        "is the executable or bundle that was built. It is needed when several apps run, or "
        "when the app runs on another machine. The command goes on until it is interrupted.",
    .examples = FL_LIST(char, "faultline reload -p build",
                        "faultline reload -p MyApp.xcodeproj --usb MyApp.app"),
    .options =
        FL_LIST(fl_option, &fl_build_option, &usb_option, &device_option, &host_option,
                &port_option, &keep_option, &fl_no_code_writes_option, &fl_rerun_tests_option),
    .operand = "PATH",
    .run = run};
