#include "cli/run/child.h"

#include "cli/run/platform.h"
#include "console/messages.h"

#include <errno.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEND_NANOSECONDS = 100 * 1000 * 1000 };
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static const int forwarded[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGCONT, SIGWINCH};

/* For the handler. Zero when there is none, since its number may then be another process's. */
static volatile sig_atomic_t child;
static volatile sig_atomic_t leads_session;

static void forward(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved_errno = errno;
    /* A terminal signals the whole group, but tells only the session's leader of a hang-up. */
    bool is_from_terminal = number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
                            (number == SIGHUP && !leads_session);
    bool has_it = info->si_pid == child || (is_from_terminal && info->si_pid == 0);
    if (child && !has_it) {
        kill(child, number);
    }
    errno = saved_errno;
}

static void wake(int number) {
    (void)number;
}

static _Noreturn void become(char *const *arguments, pid_t parent, const sigset_t *mask) {
    fl_die_with_parent(parent);
    signal(SIGXFSZ, SIG_DFL); /* which main() ignores */
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(arguments[0], arguments);
    int cause = errno;
    fl_complain("%s: %s, so it cannot be run", arguments[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

static void start_forwarding(void) {
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    leads_session = getsid(0) == getpid();
    for (size_t i = 0; i < FL_COUNT(forwarded); i++) {
        sigaction(forwarded[i], &action, NULL);
    }
    /* Losing stderr must not end the program. */
    signal(SIGPIPE, SIG_IGN);
}

static bool wait_for_end(void (*tend)(void *context), void *context, int *status) {
    sigset_t none;
    sigemptyset(&none);
    sigset_t while_tending = none;
    sigaddset(&while_tending, SIGCHLD);
    for (;;) {
        pid_t changed = waitpid(child, status, WNOHANG | WUNTRACED);
        if (changed < 0 || (changed && !WIFSTOPPED(*status))) {
            return changed > 0;
        }
        /* The shell sees only us stop. Whoever sends SIGSTOP will continue the program alone. */
        if (changed && WSTOPSIG(*status) != SIGSTOP) {
            raise(WSTOPSIG(*status));
        }
        /* Tending may wait on the network, and a signal is not to wait for that. */
        sigset_t held;
        sigprocmask(SIG_SETMASK, &while_tending, &held);
        tend(context);
        sigprocmask(SIG_SETMASK, &held, NULL);
        pselect(0, NULL, NULL, NULL, &(struct timespec){.tv_nsec = TEND_NANOSECONDS}, &none);
    }
}

bool fl_run_child(char *const *arguments, void (*tend)(void *context), void *context, int *status,
                  fl_error *error) {
    sigset_t held;
    sigset_t original;
    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    for (size_t i = 0; i < FL_COUNT(forwarded); i++) {
        sigaddset(&held, forwarded[i]);
    }
    /* They come through only while there is a child to take them. */
    sigprocmask(SIG_BLOCK, &held, &original);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake}, NULL);

    pid_t parent = getpid();
    child = fork();
    if (child == 0) {
        become(arguments, parent, &original);
    }
    bool ok = child > 0;
    if (ok) {
        start_forwarding();
        ok = wait_for_end(tend, context, status);
    }
    child = 0;
    return ok || fl_fail_errno(error, arguments[0]);
}

bool fl_could_not_start(int status) {
    return WIFEXITED(status) &&
           (WEXITSTATUS(status) == EXIT_NOT_FOUND || WEXITSTATUS(status) == EXIT_NOT_EXECUTABLE);
}

int fl_end_like(int status) {
    if (!WIFSIGNALED(status)) {
        return WEXITSTATUS(status);
    }
    int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    fl_forgo_core_dump();
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    /* The first process of a container is immune to its own signals. */
    return EXIT_SIGNAL_BASE + number;
}
