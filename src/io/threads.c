#include "io/threads.h"

enum { STACK_SIZE = 8 << 20 };

bool fl_threads_start(fl_threads *threads, size_t count, void *(*run)(void *), void *context,
                      fl_error *error) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = fl_vec_reserve(threads, threads->count + 1) &&
             pthread_create(&threads->items[threads->count], &attributes, run, context) == 0;
        threads->count += ok;
    }
    pthread_attr_destroy(&attributes);
    return ok || fl_fail(error, "cannot start a thread");
}

void fl_threads_join(fl_threads *threads) {
    for (size_t i = 0; i < threads->count; i++) {
        pthread_join(threads->items[i], NULL);
    }
    fl_vec_free(threads);
}
