#include "server/upload/assembler.h"

#include "base/path.h"
#include "base/vec.h"
#include "io/folder.h"
#include "io/json_values.h"
#include "server/upload/assembly.h"
#include "server/upload/chunks.h"
#include "server/upload/handover.h"

#include <pthread.h>

/* Two, so that one huge file holds up no other. */
enum { THREADS = 2, EXPIRY_SECONDS = 10 * 60, RETRY_SECONDS = 10 };

struct fl_assembler {
    fl_uploads *uploads;
    pthread_t threads[THREADS];
    size_t thread_count;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    FL_VEC(fl_digest) queue;
    size_t running;
    time_t next_expiry;
    bool is_stopping;
};

/* False at the deadline or the stop. */
static bool wait_until(fl_assembler *a, time_t deadline) {
    return !a->is_stopping && pthread_cond_timedwait(&a->changed, &a->lock,
                                                     &(struct timespec){.tv_sec = deadline}) == 0;
}

static void run_first(fl_assembler *a) {
    fl_digest sha1 = a->queue.items[0];
    memmove(a->queue.items, a->queue.items + 1, --a->queue.count * sizeof sha1);
    a->running++;
    pthread_mutex_unlock(&a->lock);
    bool has_ended = fl_assembly_run(a->uploads, &sha1);
    pthread_mutex_lock(&a->lock);
    if (!has_ended) {
        for (time_t deadline = time(NULL) + RETRY_SECONDS; wait_until(a, deadline);) {
        }
        (void)fl_vec_push(&a->queue, sha1);
    }
    a->running--;
    pthread_cond_broadcast(&a->changed);
}

/* Its node may be gone. If it is not, the two take turns, and the second finds the work done. */
static void adopt_order(void *context, const fl_digest *sha1, fl_json order) {
    fl_assembler *a = context;
    fl_json chunks = fl_json_get(order, "chunks");
    bool is_wanted = !fl_assembly_is_pending(a->uploads, sha1);
    FL_JSON_EACH (chunk, chunks) {
        fl_digest name;
        is_wanted = is_wanted && fl_read_sha1(fl_json_text(chunk.value), &name) &&
                    fl_chunk_obtain(a->uploads, &name, &(uint64_t){0});
    }
    bool is_new = false;
    if (is_wanted &&
        fl_assembly_record(a->uploads, sha1, fl_json_text_at(order, "name"), chunks, &is_new,
                           NULL) &&
        is_new) {
        fl_assembler_add(a, sha1);
    }
}

static void *work(void *context) {
    fl_assembler *a = context;
    pthread_mutex_lock(&a->lock);
    while (!a->is_stopping) {
        if (time(NULL) >= a->next_expiry) {
            a->next_expiry = time(NULL) + EXPIRY_SECONDS;
            pthread_mutex_unlock(&a->lock);
            fl_uploads_expire(a->uploads);
            fl_review_handovers(a->uploads, adopt_order, a);
            pthread_mutex_lock(&a->lock);
        } else if (a->queue.count) {
            run_first(a);
        } else {
            wait_until(a, a->next_expiry);
        }
    }
    pthread_mutex_unlock(&a->lock);
    return NULL;
}

static bool resume(void *assembler, const char *path) {
    fl_digest sha1;
    return !fl_read_sha1(fl_path_basename(fl_str_of(path)), &sha1) ||
           fl_assembler_add(assembler, &sha1);
}

fl_assembler *fl_assembler_start(fl_uploads *uploads, fl_error *error) {
    fl_assembler *a = calloc(1, sizeof *a);
    if (!a) {
        fl_fail_memory(error);
        return NULL;
    }
    a->uploads = uploads;
    pthread_mutex_init(&a->lock, NULL);
    pthread_cond_init(&a->changed, NULL);
    fl_uploads_expire(uploads);
    a->next_expiry = time(NULL) + (uploads->server->sharing ? 0 : EXPIRY_SECONDS);
    bool ok = fl_folder_visit(uploads->pending, resume, a, error);
    while (ok && a->thread_count < THREADS) {
        ok = pthread_create(&a->threads[a->thread_count], NULL, work, a) == 0 ||
             fl_fail(error, "a thread could not be started");
        a->thread_count += ok;
    }
    if (!ok) {
        fl_assembler_stop(a);
        fl_assembler_destroy(a);
        return NULL;
    }
    return a;
}

void fl_assembler_stop(fl_assembler *assembler) {
    pthread_mutex_lock(&assembler->lock);
    assembler->is_stopping = true;
    pthread_cond_broadcast(&assembler->changed);
    pthread_mutex_unlock(&assembler->lock);
    for (size_t i = 0; i < assembler->thread_count; i++) {
        pthread_join(assembler->threads[i], NULL);
    }
}

void fl_assembler_destroy(fl_assembler *assembler) {
    if (assembler) {
        pthread_mutex_destroy(&assembler->lock);
        pthread_cond_destroy(&assembler->changed);
        fl_vec_free(&assembler->queue);
        free(assembler);
    }
}

size_t fl_assembler_backlog(fl_assembler *assembler) {
    pthread_mutex_lock(&assembler->lock);
    size_t backlog = assembler->queue.count + assembler->running;
    pthread_mutex_unlock(&assembler->lock);
    return backlog;
}

bool fl_assembler_add(fl_assembler *assembler, const fl_digest *sha1) {
    pthread_mutex_lock(&assembler->lock);
    bool ok = fl_vec_push(&assembler->queue, *sha1);
    pthread_cond_broadcast(&assembler->changed);
    pthread_mutex_unlock(&assembler->lock);
    return ok;
}

void fl_assembler_wait(fl_assembler *assembler, const fl_digest *sha1, time_t deadline) {
    pthread_mutex_lock(&assembler->lock);
    while (fl_assembly_is_pending(assembler->uploads, sha1) && wait_until(assembler, deadline)) {
    }
    pthread_mutex_unlock(&assembler->lock);
}
