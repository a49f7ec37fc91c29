/* Crash path: allocates nothing, takes no lock. */
#include "crash/capture/signals.h"

#include "base/clock.h"
#include "crash/capture/dispositions.h"
#include "crash/capture/fatal.h"
#include "crash/capture/jump_watch.h"
#include "crash/capture/signal_names.h"
#include "crash/images/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/ucontext.h>
#include <unistd.h>

enum { TRIALS_PER_SECOND = 4 };

typedef struct {
    int number;
    siginfo_t *info; /* these two are NULL when a later handler had none to pass on */
    ucontext_t *context;
    fl_registers registers;
    uint32_t instruction;
    sigset_t entry_mask;
    bool is_first_handler; /* the kernel called the SDK, not a later handler */
} arrival;

typedef enum { RECOVERED, UNDECIDED, FATAL } verdict;

static fl_signal_handler on_signal;

/* Whether the processor raised it, rather than kill or raise. */
static bool is_fault(const arrival *signal) {
    int code = signal->info ? signal->info->si_code : 0;
    return code > 0 && code != SI_USER && code != SI_QUEUE;
}

static bool is_bad_access(const arrival *signal) {
    return is_fault(signal) && (signal->number == SIGSEGV || signal->number == SIGBUS);
}

static uint32_t instruction_at(const fl_registers *registers) {
    uint32_t instruction = 0;
    return fl_safe_read(fl_registers_pc(registers), &instruction, sizeof instruction) ? instruction
                                                                                      : 0;
}

static void write_record(const arrival *signal, bool dies_next) {
    fl_incident incident = {
        .event = {.kind = FL_EVENT_SIGNAL, .signal = (uint32_t)signal->number},
        .registers = &signal->registers,
    };
    if (signal->info) {
        incident.event.signal_code = signal->info->si_code;
        incident.event.signal_code_name =
            fl_signal_code_name(signal->number, signal->info->si_code);
        /* For a pointer outside the address space, x86 gives a code of no name and no address. */
        if (is_bad_access(signal) &&
            (signal->info->si_addr || incident.event.signal_code_name.len)) {
            incident.event.has_fault_address = true;
            incident.event.fault_address = (uintptr_t)signal->info->si_addr;
        }
    }
    fl_fatal_write(&incident, dies_next);
}

/* True if this thread wrote the record. */
static bool record(const arrival *signal, bool dies_next) {
    fl_claim claim = fl_fatal_claim(fl_registers_sp(&signal->registers));
    if (claim == FL_CLAIM_NESTED) {
        fl_fatal_give_up();
    }
    if (claim == FL_CLAIM_WON) {
        write_record(signal, dies_next);
    }
    return claim == FL_CLAIM_WON;
}

/* The signal stays pending until the handlers return, so a core file or the system's own report
 * shows the thread where it crashed. */
static void die(arrival *signal) {
    if (record(signal, signal->is_first_handler) && !signal->is_first_handler) {
        fl_fatal_confirm();
    }
    if (getpid() == 1 && !is_fault(signal)) {
        _exit(128 + signal->number); /* the kernel would drop the signal */
    }
    sigaddset(&signal->entry_mask, signal->number);
    pthread_sigmask(SIG_BLOCK, &signal->entry_mask, NULL);
    fl_sigaction(signal->number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal->number);
}

/* Whether returning would only run into the same fault. */
static bool would_recur(const arrival *signal) {
    if (!is_fault(signal) || !signal->context) {
        return false;
    }
    fl_registers now;
    fl_registers_from_signal(signal->context, &now);
    if (memcmp(now.values, signal->registers.values, sizeof now.values) != 0 ||
        instruction_at(&now) != signal->instruction) {
        return false;
    }
    if (is_bad_access(signal)) {
        char byte = 0;
        return !fl_safe_read((uintptr_t)signal->info->si_addr, &byte, 1);
    }
    /* x86 reports a breakpoint after the instruction. */
    return signal->number == SIGILL || signal->number == SIGFPE ||
           (signal->number == SIGTRAP && now.arch == FL_ARCH_ARM64);
}

/* What it means that the earlier handler returned. */
static verdict judge(const arrival *signal) {
    sigset_t pending;
    struct sigaction current;
    sigpending(&pending);
    fl_sigaction(signal->number, NULL, &current);
    bool is_reset = current.sa_handler == SIG_DFL;
    if (would_recur(signal) && (is_reset || current.sa_sigaction == on_signal)) {
        return FATAL;
    }
    if (sigismember(&pending, signal->number)) {
        return fl_signal_may_be_survived(signal->number) ? UNDECIDED : FATAL;
    }
    /* abort goes on to kill the process without calling any handler, while raise does not. */
    bool may_be_abort =
        signal->number == SIGABRT && (!signal->info || signal->info->si_pid == getpid());
    return may_be_abort || (is_reset && is_fault(signal)) || would_recur(signal) ? UNDECIDED
                                                                                 : RECOVERED;
}

/* A runtime that faults all the time on purpose must not pay for a record each time. */
static bool can_afford_trial(void) {
    static _Atomic uint64_t second;
    static _Atomic unsigned count;
    uint64_t now = fl_now_ms() / 1000;
    if (atomic_exchange(&second, now) != now) {
        count = 0;
    }
    return atomic_fetch_add(&count, 1) < TRIALS_PER_SECOND;
}

/* As the kernel would have called it. */
static void call_earlier(const arrival *signal, bool is_on_trial) {
    struct sigaction earlier = *fl_earlier_action(signal->number);
    if (earlier.sa_flags & SA_RESETHAND) {
        fl_earlier_action(signal->number)->sa_handler = SIG_DFL;
    }
    sigset_t mask = signal->context ? signal->context->uc_sigmask : signal->entry_mask;
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&earlier.sa_mask, number) == 1 ||
            (number == signal->number && !(earlier.sa_flags & SA_NODEFER))) {
            sigaddset(&mask, number);
        }
    }
    if (is_on_trial) {
        fl_fatal_begin_trial();
        fl_jump_watch_begin(&mask);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    fl_call_handler(&earlier, signal->number, signal->info, signal->context);
}

/* The earlier handler may end the process, so the record comes first, and may be taken back. */
static void share(arrival *signal) {
    signal->instruction = instruction_at(&signal->registers);
    bool is_on_trial = can_afford_trial() && record(signal, false);
    call_earlier(signal, is_on_trial);
    is_on_trial = is_on_trial && fl_fatal_is_on_trial();
    if (is_on_trial) {
        fl_jump_watch_end();
    }
    switch (judge(signal)) {
    case RECOVERED:
        if (is_on_trial) {
            fl_capture_withdraw();
        }
        break;
    case UNDECIDED:
        if (is_on_trial || record(signal, false)) {
            fl_fatal_leave_open();
        }
        sigaddset(&signal->entry_mask, signal->number);
        break;
    case FATAL:
        if (is_on_trial) {
            fl_fatal_confirm();
        }
        die(signal);
        break;
    }
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    arrival signal = {.number = number, .is_first_handler = fl_is_installed(number, on_signal)};
    sigset_t working_mask;
    fl_fill_working_mask(&working_mask);
    pthread_sigmask(SIG_SETMASK, &working_mask, &signal.entry_mask);

    /* A later handler that was installed by signal() passes on the number alone. */
    int told_number = 0;
    if (context && (signal.is_first_handler ||
                    (fl_safe_read((uintptr_t)info, &told_number, sizeof told_number) &&
                     told_number == number))) {
        signal.info = info;
        signal.context = context;
        fl_registers_from_signal(context, &signal.registers);
    } else {
        fl_registers_here(&signal.registers);
    }

    if (fl_has_handler(fl_earlier_action(number))) {
        share(&signal);
    } else if (number != SIGPIPE || signal.is_first_handler) {
        die(&signal);
    }
    pthread_sigmask(SIG_SETMASK, &signal.entry_mask, NULL);
    errno = saved_errno;
}

void fl_signals_start(void) {
    fl_dispositions_take(on_signal);
}

bool fl_signal_may_be_survived(int signal) {
    struct sigaction wanted;
    return fl_dispositions_exchange(signal, NULL, &wanted, false) == 0 &&
           wanted.sa_handler != SIG_DFL;
}
