#include "server/child.h"

#include "base/clock.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT = 64 << 20, MAX_MESSAGES = 1 << 20, STOP_CHECK_MS = 100, NICENESS = 5 };
enum { EXEC_FAILED = 127 };

extern char **environ; // NOLINT(readability-redundant-declaration): Darwin's headers lack it

/* A child reads strangers' files, and any variable may hold a setting's secret. So it gets only
 * those that start like these. */
static const char *const inherited[] = {"PATH=",
                                        "HOME=",
                                        "TMPDIR=",
                                        "LD_",
                                        "DYLD_",
                                        "ASAN_OPTIONS=",
                                        "UBSAN_OPTIONS=",
                                        "TSAN_OPTIONS=",
                                        "FAULTLINE_DEBUG_DIRS="};

static const char *const end_names[] = {"exited", "crashed", "timed_out", "not_run"};

struct fl_children {
    const char *command;
    char **environment;
    uint64_t limit, timeout_ms;
    rlim_t processor_seconds;
    atomic_bool is_stopped;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t tickets, finished; /* turns are given in order of arrival */
    uint64_t ends[FL_COUNT(end_names)];
};

static bool is_inherited(const char *variable) {
    for (size_t i = 0; i < FL_COUNT(inherited); i++) {
        if (fl_str_starts(fl_str_of(variable), inherited[i])) {
            return true;
        }
    }
    return false;
}

static char **choose_environment(void) {
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    char **chosen = (char **)calloc(count + 1, sizeof *chosen);
    for (size_t i = 0, kept = 0; chosen && i < count; i++) {
        if (is_inherited(environ[i])) {
            chosen[kept++] = environ[i];
        }
    }
    return chosen;
}

fl_children *fl_children_create(const char *command, uint64_t limit, uint64_t timeout_ms) {
    char **environment = choose_environment();
    fl_children *children = environment ? malloc(sizeof *children) : NULL;
    if (!children) {
        free((void *)environment);
    } else {
        *children = (fl_children){.command = command,
                                  .environment = environment,
                                  .limit = limit,
                                  .timeout_ms = timeout_ms,
                                  .processor_seconds = (timeout_ms / 1000 + 1) *
                                                       (rlim_t)sysconf(_SC_NPROCESSORS_ONLN),
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    }
    return children;
}

void fl_children_stop(fl_children *children) {
    children->is_stopped = true;
}

void fl_children_destroy(fl_children *children) {
    if (children) {
        free((void *)children->environment);
    }
    free(children);
}

static void wait_for_turn(fl_children *children) {
    pthread_mutex_lock(&children->lock);
    uint64_t ticket = children->tickets++;
    while (ticket >= children->finished + children->limit) {
        pthread_cond_wait(&children->changed, &children->lock);
    }
    pthread_mutex_unlock(&children->lock);
}

static void end_turn(fl_children *children, fl_child_end end) {
    pthread_mutex_lock(&children->lock);
    children->finished++;
    children->ends[end]++;
    pthread_cond_broadcast(&children->changed);
    pthread_mutex_unlock(&children->lock);
}

/* After a fork among threads, so only system calls. */
static _Noreturn void become_command(const fl_children *children, char *const *argv, pid_t server,
                                     int output, int messages) {
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
    dup2(output, STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    fl_process_become_child(server);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU,
              &(struct rlimit){children->processor_seconds, children->processor_seconds});
    /* SIGTERM and SIGINT stay blocked: one sent to the whole group is the server's to act on. */
    execve(argv[0], argv, children->environment);
    _exit(EXEC_FAILED);
}

/* Gives the child's id, or -1 with errno. The caller closes the streams either way. */
static pid_t start(const fl_children *children, const char *const *arguments,
                   struct pollfd streams[2]) {
    size_t count = 0;
    while (arguments[count]) {
        count++;
    }
    const char **argv = (const char **)calloc(count + 2, sizeof *argv);
    int output[2] = {-1, -1};
    int messages[2] = {-1, -1};
    pid_t server = getpid();
    pid_t child = -1;
    if (argv && pipe(output) == 0 && pipe(messages) == 0) {
        argv[0] = children->command;
        memcpy((void *)(argv + 1), (const void *)arguments, count * sizeof *argv);
        child = fork();
    }
    if (child == 0) {
        become_command(children, (char *const *)argv, server, output[1], messages[1]);
    }
    int cause = errno;
    free((void *)argv);
    close(output[1]);
    close(messages[1]);
    streams[0] = (struct pollfd){.fd = output[0], .events = POLLIN};
    streams[1] = (struct pollfd){.fd = messages[0], .events = POLLIN};
    errno = cause;
    return child;
}

static void read_stream(struct pollfd *stream, fl_buffer *text, size_t limit) {
    if (!stream->revents) {
        return;
    }
    char block[16384];
    ssize_t size = read(stream->fd, block, sizeof block);
    if (size > 0) {
        fl_put_raw(text, block, fl_min((size_t)size, limit - text->len));
    } else if (size == 0 || errno != EINTR) {
        close(stream->fd);
        stream->fd = -1;
    }
}

static fl_child_end gather(const fl_children *children, struct pollfd streams[2],
                           fl_child_result *result) {
    uint64_t started = fl_now_ms();
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        uint64_t elapsed = fl_now_ms() - started;
        if (children->is_stopped) {
            return FL_CHILD_NOT_RUN;
        }
        if (elapsed >= children->timeout_ms) {
            return FL_CHILD_TIMED_OUT;
        }
        if (poll(streams, 2, (int)fl_min(STOP_CHECK_MS, children->timeout_ms - elapsed)) > 0) {
            read_stream(&streams[0], &result->output, MAX_OUTPUT);
            read_stream(&streams[1], &result->messages, MAX_MESSAGES);
        }
    }
    return FL_CHILD_EXITED;
}

static void fail_with_last_message(const fl_child_result *result, fl_error *error) {
    fl_str messages = fl_str_trim(fl_buffer_str(&result->messages));
    size_t line_end = fl_str_find_last_char(messages, '\n');
    fl_str last = line_end == FL_NOT_FOUND ? messages : fl_str_drop(messages, line_end + 1);
    fl_str_eat(&last, "faultline: ");
    last = fl_str_or(last, FL_STR("the conversion failed"));
    fl_error_set(error, "%.*s", FL_STR_ARG(last));
}

static void reap(const fl_children *children, pid_t child, fl_child_result *result,
                 fl_error *error) {
    if (result->end != FL_CHILD_EXITED) {
        kill(child, SIGKILL);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (result->end == FL_CHILD_TIMED_OUT) {
        fl_error_set(error, "the conversion took longer than conversion_timeout allows");
    } else if (result->end == FL_CHILD_NOT_RUN) {
        fl_error_set(error, "the server is stopping");
    } else if (WIFSIGNALED(status)) {
        result->end = FL_CHILD_CRASHED;
        fl_error_set(error, "the conversion was ended by signal %d", WTERMSIG(status));
    } else if (WEXITSTATUS(status) == EXEC_FAILED) {
        result->end = FL_CHILD_NOT_RUN;
        fl_error_set(error, "%s could not be run", children->command);
    } else if ((result->status = WEXITSTATUS(status))) {
        fail_with_last_message(result, error);
    }
}

static void run(const fl_children *children, const char *const *arguments, fl_child_result *result,
                fl_error *error) {
    struct pollfd streams[2];
    pid_t child = start(children, arguments, streams);
    if (child < 0) {
        fl_error_set_errno(error, children->command);
    } else {
        result->end = gather(children, streams, result);
        reap(children, child, result, error);
    }
    close(streams[0].fd);
    close(streams[1].fd);
}

bool fl_child_run(fl_children *children, const char *const *arguments, fl_child_result *result,
                  fl_error *error) {
    *result = (fl_child_result){.end = FL_CHILD_NOT_RUN};
    fl_error cause = {"the server is stopping"};
    wait_for_turn(children);
    if (!children->is_stopped) {
        run(children, arguments, result, &cause);
    }
    end_turn(children, result->end);
    if (result->end != FL_CHILD_EXITED && !children->is_stopped) {
        fl_log(FL_LOG_WARN, "a conversion did not finish", FL_LOG_TEXT("cause", cause.message));
    }
    return (result->end == FL_CHILD_EXITED && !result->status) ||
           fl_fail(error, "%s", cause.message);
}

void fl_child_result_free(fl_child_result *result) {
    fl_buffer_free(&result->output);
    fl_buffer_free(&result->messages);
}

void fl_children_put_metrics(fl_children *children, fl_buffer *out) {
    pthread_mutex_lock(&children->lock);
    uint64_t wanted = children->tickets - children->finished;
    uint64_t running = fl_min(wanted, children->limit);
    fl_put_gauge(out, "children_running", "Child processes that read debug files.", running);
    fl_put_gauge(out, "children_waiting", "Child processes not yet started.", wanted - running);
    fl_put_metric_heading(out, "children_total", "counter", "Child processes, by how they ended.");
    for (size_t i = 0; i < FL_COUNT(end_names); i++) {
        fl_put_sample(out, "children_total", "end", end_names[i], children->ends[i]);
    }
    pthread_mutex_unlock(&children->lock);
}
