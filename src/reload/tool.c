#include "reload/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): Darwin's headers lack it

enum { READ_SIZE = 4096, MAX_OUTPUT_SIZE = 16 << 20 };

/* Returns an errno value. */
static int spawn(const char *const *arguments, const char *folder, int output, bool leads_group,
                 pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (folder) {
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    }
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(
        &attributes, (short)(POSIX_SPAWN_SETSIGMASK | (leads_group ? POSIX_SPAWN_SETPGROUP : 0)));
    int cause =
        posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Gives the pipe's reading end, or -1 with errno set. The lock keeps one tool from inheriting
 * another's pipe, and so holding it open. */
static int start(const char *const *arguments, const char *folder, bool leads_group, pid_t *child) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int ends[2] = {-1, -1};
    pthread_mutex_lock(&lock);
    int cause = pipe(ends) == 0 ? 0 : errno;
    if (!cause) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        cause = spawn(arguments, folder, ends[1], leads_group, child);
        close(ends[1]);
        if (cause) {
            close(ends[0]);
        }
    }
    pthread_mutex_unlock(&lock);
    errno = cause;
    return cause ? -1 : ends[0];
}

/* False when `cancel` turns readable first. */
static bool await_output(int descriptor, int cancel) {
    struct pollfd events[] = {{.fd = cancel, .events = POLLIN},
                              {.fd = descriptor, .events = POLLIN}};
    while (poll(events, FL_COUNT(events), -1) < 0 && errno == EINTR) {
    }
    return !events[0].revents;
}

/* False when it is cancelled. */
static bool collect(int descriptor, int cancel, fl_buffer *output) {
    char block[READ_SIZE];
    while (await_output(descriptor, cancel)) {
        ssize_t size = read(descriptor, block, sizeof block);
        if (size == 0 || (size < 0 && errno != EINTR)) {
            return true;
        }
        if (size > 0 && output->len < MAX_OUTPUT_SIZE) {
            fl_put_raw(output, block, (size_t)size);
        }
    }
    return false;
}

bool fl_tool_run(const char *const *arguments, const char *folder, fl_buffer *output,
                 fl_error *error) {
    return fl_tool_run_until(-1, arguments, folder, output, error);
}

bool fl_tool_run_until(int cancel, const char *const *arguments, const char *folder,
                       fl_buffer *output, fl_error *error) {
    pid_t child = 0;
    int descriptor = start(arguments, folder, cancel >= 0, &child);
    if (descriptor < 0) {
        return fl_fail_errno(error, arguments[0]);
    }
    bool is_cancelled = !collect(descriptor, cancel, output);
    if (is_cancelled) {
        /* A driver's children do the work. SIGTERM lets it remove its temporary files. */
        kill(-child, SIGTERM);
    }
    close(descriptor);
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return fl_fail_errno(error, arguments[0]);
        }
    }
    if (is_cancelled) {
        return fl_fail(error, "%s was stopped", arguments[0]);
    }
    if (WIFSIGNALED(status)) {
        return fl_fail(error, "%s died of signal %d", arguments[0], WTERMSIG(status));
    }
    return WEXITSTATUS(status) == 0 ||
           fl_fail(error, "%s failed with status %d", arguments[0], WEXITSTATUS(status));
}
