/* librdkafka uses C11's threads, which the C library runs past TSan's hooks. The server that is
 * built with TSan exports these instead. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

// NOLINTBEGIN(*-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
#pragma GCC visibility push(default)

static int status_of(int failure) {
    return failure == ETIMEDOUT ? thrd_timedout : failure ? thrd_error : thrd_success;
}

typedef struct {
    thrd_start_t function;
    void *argument;
} thread_start;

static void *run_thread(void *given) {
    thread_start start = *(thread_start *)given;
    free(given);
    return (void *)(intptr_t)start.function(start.argument);
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (!start) {
        return thrd_nomem;
    }
    *start = (thread_start){function, argument};
    return status_of(pthread_create(thread, NULL, run_thread, start));
}

int thrd_join(thrd_t thread, int *result) {
    void *value = NULL;
    int failure = pthread_join(thread, &value);
    if (result) {
        *result = (int)(intptr_t)value;
    }
    return status_of(failure);
}

void call_once(once_flag *flag, void (*function)(void)) {
    pthread_once((pthread_once_t *)flag, function);
}

int mtx_lock(mtx_t *mutex) {
    return status_of(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

int mtx_unlock(mtx_t *mutex) {
    return status_of(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

void mtx_destroy(mtx_t *mutex) {
    pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return status_of(pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return status_of(
        pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, deadline));
}

#pragma GCC visibility pop
// NOLINTEND(*-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
