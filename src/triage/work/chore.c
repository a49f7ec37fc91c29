#include "triage/work/chore.h"

#include "base/clock.h"

enum { LONGEST_WAIT_MS = 24 * 60 * 60 * 1000 };

fl_chore fl_chore_of(void (*run)(void *context), void *context, uint64_t interval_ms) {
    return (fl_chore){.run = run,
                      .context = context,
                      .interval_ms = fl_min(interval_ms, LONGEST_WAIT_MS),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER};
}

static void *repeat(void *context) {
    fl_chore *chore = context;
    pthread_mutex_lock(&chore->lock);
    while (!chore->is_stopping) {
        chore->is_due = false;
        pthread_mutex_unlock(&chore->lock);
        chore->run(chore->context);
        pthread_mutex_lock(&chore->lock);
        if (!chore->is_due && !chore->is_stopping) {
            fl_wait_ms(&chore->changed, &chore->lock, chore->interval_ms);
        }
    }
    pthread_mutex_unlock(&chore->lock);
    return NULL;
}

bool fl_chore_start(fl_chore *chore, fl_error *error) {
    return fl_threads_start(&chore->thread, 1, repeat, chore, error);
}

static void announce(fl_chore *chore, bool *flag) {
    pthread_mutex_lock(&chore->lock);
    *flag = true;
    pthread_cond_signal(&chore->changed);
    pthread_mutex_unlock(&chore->lock);
}

void fl_chore_prompt(fl_chore *chore) {
    announce(chore, &chore->is_due);
}

void fl_chore_stop(fl_chore *chore) {
    announce(chore, &chore->is_stopping);
    fl_threads_join(&chore->thread);
}
