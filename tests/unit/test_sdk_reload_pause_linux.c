/* Pausing a thread that is slow to wake from the pause before. */
#include "reload/patching/pause.h"
#include "support.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SYSCALL_ARGUMENTS = 4, TIME_TO_FALL_ASLEEP_US = 20000 };

static atomic_bool is_running, is_waking_held;
static long held_word;

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming)
long __real_syscall(long number, ...);
int __real_usleep(useconds_t time);

long __wrap_syscall(long number, ...) {
    long words[SYSCALL_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < FL_COUNT(words); i++) {
        words[i] = va_arg(arguments, long);
    }
    va_end(arguments);
    if (is_waking_held && number == SYS_futex && (int)words[1] == FUTEX_WAKE_PRIVATE) {
        held_word = words[0];
        return 0;
    }
    return __real_syscall(number, words[0], words[1], words[2], words[3]);
}

/* The thread wakes only once somebody waits for it. */
int __wrap_usleep(useconds_t time) {
    if (held_word) {
        __real_syscall(SYS_futex, held_word, FUTEX_WAKE_PRIVATE, 1);
    }
    return __real_usleep(time);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming)

static void *spin(void *unused) {
    for (is_running = true; is_running;) {
    }
    return unused;
}

TEST(the_place_of_a_thread_that_is_still_waking_is_known) {
    pthread_t thread = 0;
    assert_int_equal(pthread_create(&thread, NULL, spin, NULL), 0);
    while (!is_running) {
        usleep(1);
    }
    assert_true(fl_pause_threads());
    usleep(TIME_TO_FALL_ASLEEP_US);
    is_waking_held = true;
    fl_resume_threads();
    is_waking_held = false;

    bool is_known = fl_pause_threads() && fl_is_any_thread_between(0, UINT64_MAX);
    fl_resume_threads();
    is_running = false;
    pthread_join(thread, NULL);
    assert_true(is_known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_place_of_a_thread_that_is_still_waking_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
