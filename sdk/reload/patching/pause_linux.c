/* Threads wait in a handler of the signal with which glibc makes them all change their user id. An
 * app can neither block nor handle that one, and debuggers pass it on in silence. */
#include "reload/patching/pause.h"

#include "base/clock.h"
#include "crash/capture/task_linux.h"
#include "crash/stack/registers.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAUSE_SIGNAL = 33, PATIENCE_MS = 5000, POLL_US = 50 };

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* As the kernel has it. glibc's sigaction refuses the signal. */
typedef struct {
    signal_handler *handler;
    uint64_t flags, restorer, mask;
} kernel_action;

typedef struct {
    _Atomic uint64_t id;
    /* The number of the pause once asked, and one more once waiting. A late signal can thus never
     * answer for a pause that its thread is not waiting in. */
    _Atomic uint32_t ticket;
    fl_blocked_call call;
    _Atomic uint64_t pc; /* 0 until the thread has told it */
} paused_thread;

static paused_thread threads[FL_MAX_PAUSED_THREADS];
static size_t thread_count;
static _Atomic uint32_t pause_number = 2; /* even */
static signal_handler *glibc_handler;
static bool has_missed_one;

static void wait_out_pause(paused_thread *thread, ucontext_t *context) {
    fl_blocked_call_repeat(&thread->call, context);
    uint32_t number = pause_number;
    uint32_t expected = number;
    if (thread->id != (uint64_t)gettid() ||
        !atomic_compare_exchange_strong(&thread->ticket, &expected, number + 1)) {
        return;
    }
    fl_registers registers;
    fl_registers_from_signal(context, &registers);
    thread->pc = fl_registers_pc(&registers);
    while (pause_number == number) {
        syscall(SYS_futex, &pause_number, FUTEX_WAIT_PRIVATE, number, NULL);
    }
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    if (info->si_code == SI_QUEUE && info->si_pid == getpid()) {
        wait_out_pause(&threads[(unsigned)info->si_value.sival_int % FL_COUNT(threads)], context);
    } else {
        glibc_handler(number, info, context);
    }
    errno = saved_errno;
}

/* glibc installed its own when it started the agent's thread. */
static bool install_handler(void) {
    kernel_action action = {0};
    if (glibc_handler) {
        return true;
    }
    if (syscall(SYS_rt_sigaction, PAUSE_SIGNAL, NULL, &action, sizeof action.mask) != 0 ||
        !(action.flags & SA_SIGINFO)) {
        return false;
    }
    glibc_handler = action.handler;
    action.handler = on_signal;
    action.mask = UINT64_MAX;
    return syscall(SYS_rt_sigaction, PAUSE_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

static bool is_asked(uint64_t id) {
    for (size_t i = 0; i < thread_count; i++) {
        if (threads[i].id == id) {
            return true;
        }
    }
    return false;
}

static bool ask_to_wait(uint64_t id) {
    if (id == (uint64_t)gettid() || is_asked(id)) {
        return true;
    }
    if (thread_count == FL_COUNT(threads)) {
        has_missed_one = true;
        return false;
    }
    siginfo_t info = {.si_signo = PAUSE_SIGNAL, .si_code = SI_QUEUE};
    pid_t process = getpid();
    info.si_pid = process;
    info.si_value.sival_int = (int)thread_count;
    fl_task task;
    fl_task_read(id, &task);
    paused_thread *thread = &threads[thread_count++];
    thread->id = id;
    thread->call = task.call;
    thread->pc = 0;
    thread->ticket = pause_number;
    has_missed_one =
        syscall(SYS_rt_tgsigqueueinfo, process, id, PAUSE_SIGNAL, &info) != 0 && errno != ESRCH;
    return !has_missed_one;
}

/* One that sleeps on in the kernel meets the signal before it runs any of the app's code. One that
 * is only waking from the pause before also shows as asleep, but may return to any instruction. */
static bool is_still(const paused_thread *thread) {
    if (thread->pc) {
        return true;
    }
    fl_task task;
    fl_task_read(thread->id, &task);
    return task.is_gone || (task.call.pc && task.call.first_argument != (uintptr_t)&pause_number);
}

bool fl_pause_threads(void) {
    uint64_t deadline_ms = fl_now_ms() + PATIENCE_MS;
    thread_count = 0;
    has_missed_one = !install_handler();
    /* Until it stops, a thread may start others. */
    for (size_t still_count = 0; !has_missed_one;) {
        fl_tasks_each(ask_to_wait);
        if (still_count == thread_count) {
            break;
        }
        while (still_count < thread_count && !has_missed_one) {
            if (is_still(&threads[still_count])) {
                still_count++;
            } else {
                usleep(POLL_US);
                has_missed_one = fl_now_ms() > deadline_ms;
            }
        }
    }
    return !has_missed_one;
}

void fl_resume_threads(void) {
    pause_number += 2;
    syscall(SYS_futex, &pause_number, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool fl_is_any_thread_between(uint64_t start, uint64_t end) {
    for (size_t i = 0; i < thread_count; i++) {
        if (threads[i].pc > start && threads[i].pc < end) {
            return true;
        }
    }
    return false;
}
