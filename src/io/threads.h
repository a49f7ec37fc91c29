/* Threads that are joined together. A zeroed set is empty. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <pthread.h>

typedef FL_VEC(pthread_t) fl_threads;

/* Adds `count` threads, with stacks that are deep enough for any demangler. After a failure, some
 * of them may run. */
bool fl_threads_start(fl_threads *threads, size_t count, void *(*run)(void *), void *context,
                      fl_error *error);

/* Leaves the set empty. */
void fl_threads_join(fl_threads *threads);
