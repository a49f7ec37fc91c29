#include "cli/run/reloader.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/reload_session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void do_nothing(int number) {
    (void)number;
}

/* What is sent to the whole group is for the program, which may well survive it. */
static void outlast_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE};
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < FL_COUNT(numbers); i++) {
        sigaction(numbers[i], &action, NULL);
    }
}

/* First sends an fl_error down the lifeline, which is empty if all is well. */
static _Noreturn void serve(const fl_session_options *options, int lifeline) {
    outlast_signals();
    fl_error error;
    fl_session *session = fl_session_open(options, &error);
    bool is_watching = session && fl_session_watch(session, &error);
    if (is_watching) {
        error = (fl_error){0};
    }
    fl_write_all(lifeline, (fl_str){(const char *)&error, sizeof error});
    if (is_watching && !fl_session_run(session, lifeline, &error)) {
        fl_complain("reloading has stopped: %s", error.message);
    }
    if (session) {
        fl_session_close(session);
    }
    exit(FL_EXIT_DONE);
}

static bool spawn(fl_reloader *reloader, fl_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return fl_fail_errno(error, "starting to reload");
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        serve(&reloader->options, ends[1]);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return fl_fail_errno(error, "starting to reload");
    }
    reloader->process = process;
    reloader->lifeline = ends[0];
    return true;
}

bool fl_reloader_start(fl_reloader *reloader, const char *scratch, const char *keep_folder,
                       fl_arena *arena, fl_error *error) {
    fl_session_options *options = &reloader->options;
    char *patches = fl_make_patch_folder(keep_folder ? keep_folder : scratch, error);
    if (!patches) {
        return false;
    }
    options->work_folder = fl_arena_str(arena, fl_str_of(patches)).ptr;
    free(patches);
    options->pairing_folder = fl_arena_printf(arena, "%s/pairing", scratch).ptr;
    options->owns_pairing_folder = true;
    if (!options->work_folder || !options->pairing_folder) {
        return fl_fail_memory(error);
    }
    if (!spawn(reloader, error)) {
        return false;
    }
    if (recv(reloader->lifeline, error, sizeof *error, MSG_WAITALL) != (ssize_t)sizeof *error) {
        return fl_fail(error, "the process that reloads ended early");
    }
    return !*error->message;
}

void fl_reloader_stop(fl_reloader *reloader) {
    if (reloader->process) {
        close(reloader->lifeline);
        while (waitpid(reloader->process, NULL, 0) < 0 && errno == EINTR) {
        }
        reloader->process = 0;
    }
}
