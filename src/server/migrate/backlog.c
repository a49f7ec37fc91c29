#include "server/migrate/backlog.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t awaited;
    bool has_failed;
    fl_error *error;
} receipts;

static void take_receipt(void *context, const fl_error *error) {
    receipts *batch = context;
    pthread_mutex_lock(&batch->lock);
    if (error) {
        batch->has_failed = true;
        *batch->error = *error;
    }
    batch->awaited--;
    pthread_cond_signal(&batch->changed);
    pthread_mutex_unlock(&batch->lock);
}

static bool put_all(fl_queue *to, const fl_message_batch *batch, fl_error *error) {
    receipts all = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, batch->count, false,
                    error};
    for (size_t i = 0; i < batch->count; i++) {
        to->put(to, &batch->messages[i], take_receipt, &all);
    }
    pthread_mutex_lock(&all.lock);
    while (all.awaited) {
        pthread_cond_wait(&all.changed, &all.lock);
    }
    pthread_mutex_unlock(&all.lock);
    pthread_cond_destroy(&all.changed);
    pthread_mutex_destroy(&all.lock);
    return !all.has_failed;
}

bool fl_copy_backlog(fl_database *table, fl_message_span contents, fl_queue *to, fl_error *error) {
    fl_arena arena = {0};
    bool ok = true;
    while (ok && contents.first <= contents.last) {
        fl_message_span span = contents;
        fl_message_batch batch;
        ok = fl_message_table_read(table, &span, &arena, &batch, error) &&
             put_all(to, &batch, error);
        contents.first = span.last + 1;
        fl_arena_reset(&arena);
    }
    fl_arena_free(&arena);
    return ok;
}
