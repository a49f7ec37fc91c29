/* One thread writes. What arrives while it waits for the disk shares its next commit, and so do the
 * deletions of stored messages, which may be late because a second delivery is harmless. */
#include "triage/queue/sqlite_queue.h"

#include "base/clock.h"
#include "base/vec.h"
#include "triage/queue/message_table.h"
#include "triage/sql/sqlite.h"

#include <inttypes.h>

enum { DELETION_DELAY_MS = 200 };

typedef struct {
    fl_message message;
    fl_message_receipt *receipt;
    void *context;
} arrival;

typedef FL_VEC(arrival) arrivals;

typedef struct claim {
    fl_message_span span;
    struct claim *next;
} claim;

typedef struct {
    fl_queue interface;
    fl_database *database;
    uint64_t max_bytes;
    uint64_t last_inherited; /* the newest message that an earlier run left */
    pthread_t writer;

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t writer_wakes, taker_wakes;
    arrivals arrived;
    claim *stored, *returned;
    uint64_t last_written, last_taken;
    uint64_t backlog, bytes; /* the bytes include what is still to be written */
    bool is_taking;          /* a taker is reading, or holds messages of an earlier run */
    bool is_closing;
} sqlite_queue;

static void push_claim(claim **list, claim *added) {
    added->next = *list;
    *list = added;
}

static void free_claims(claim *list) {
    while (list) {
        claim *next = list->next;
        free(list);
        list = next;
    }
}

static void put(fl_queue *self, const fl_message *message, fl_message_receipt *receipt,
                void *context) {
    sqlite_queue *queue = (sqlite_queue *)self;
    fl_error error;
    pthread_mutex_lock(&queue->lock);
    bool ok = (queue->bytes < queue->max_bytes ||
               fl_fail(&error, "the backlog has reached its limit of %" PRIu64 " bytes",
                       queue->max_bytes)) &&
              (fl_vec_push(&queue->arrived, (arrival){*message, receipt, context}) ||
               fl_fail_memory(&error));
    queue->bytes += ok ? message->body.len : 0;
    pthread_mutex_unlock(&queue->lock);
    if (ok) {
        pthread_cond_signal(&queue->writer_wakes);
    } else {
        receipt(context, &error);
    }
}

static bool commit(sqlite_queue *queue, const arrivals *added, const claim *stored,
                   fl_error *error) {
    fl_sql *sql = fl_sql_begin(queue->database, FL_SQL_WRITE, error);
    if (added->count) {
        fl_sqlite_require_room(sql);
    }
    for (; stored; stored = stored->next) {
        fl_message_table_delete(sql, stored->span);
    }
    for (size_t i = 0; i < added->count; i++) {
        fl_message_table_insert(sql, queue->last_written + 1 + i, &added->items[i].message);
    }
    if (!added->count) {
        fl_sql_run(sql, FL_PLAIN_SQL("PRAGMA incremental_vacuum"));
    }
    return fl_sql_end(sql, error);
}

/* Called with the lock held, which it gives up while it waits for the disk. */
static void write_pending(sqlite_queue *queue) {
    arrivals added = queue->arrived;
    claim *stored = queue->stored;
    queue->arrived = (arrivals){0};
    queue->stored = NULL;
    pthread_mutex_unlock(&queue->lock);

    fl_error error;
    bool ok = commit(queue, &added, stored, &error);
    /* On a full disk the deletions alone may fit, and they make room. */
    if (ok || (stored && added.count && commit(queue, &(arrivals){0}, stored, NULL))) {
        free_claims(stored);
        stored = NULL;
    }

    pthread_mutex_lock(&queue->lock);
    for (claim *next = NULL; stored; stored = next) {
        next = stored->next;
        push_claim(&queue->stored, stored);
    }
    queue->last_written += ok ? added.count : 0;
    queue->backlog += ok ? added.count : 0;
    for (size_t i = 0; !ok && i < added.count; i++) {
        queue->bytes -= added.items[i].message.body.len;
    }
    pthread_mutex_unlock(&queue->lock);

    for (size_t i = 0; i < added.count; i++) {
        added.items[i].receipt(added.items[i].context, ok ? NULL : &error);
    }
    fl_vec_free(&added);
    pthread_cond_signal(&queue->taker_wakes);
    pthread_mutex_lock(&queue->lock);
}

static void *run_writer(void *context) {
    sqlite_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    for (bool is_last = false; !is_last;) {
        if (!queue->arrived.count && !queue->is_closing) {
            fl_wait_ms(&queue->writer_wakes, &queue->lock, DELETION_DELAY_MS);
        }
        is_last = queue->is_closing;
        if (queue->arrived.count || queue->stored) {
            write_pending(queue);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static bool can_take(const sqlite_queue *queue) {
    return !queue->is_taking && (queue->returned || queue->last_taken < queue->last_written);
}

/* A message can have killed the process only if it is left from an earlier run. So only those cost
 * a write when they are taken, and they go one batch at a time, so that no other is blamed. */
static bool is_inherited(const sqlite_queue *queue, fl_message_span span) {
    return span.first <= queue->last_inherited;
}

static fl_message_span next_span(const sqlite_queue *queue) {
    fl_message_span span = {.first = queue->last_taken + 1, .last = queue->last_inherited};
    span.last = is_inherited(queue, span) ? span.last : queue->last_written;
    return span;
}

/* Called with the lock held. The claim is NULL when there was no memory for it. */
static claim *begin_claim(sqlite_queue *queue) {
    claim *begun = queue->returned;
    if (begun) {
        queue->returned = begun->next;
    } else if ((begun = malloc(sizeof *begun))) {
        *begun = (claim){.span = next_span(queue)};
    }
    queue->is_taking = begun;
    return begun;
}

static bool take(fl_queue *self, unsigned wait_ms, fl_arena *arena, fl_message_batch *batch,
                 fl_error *error) {
    sqlite_queue *queue = (sqlite_queue *)self;
    *batch = (fl_message_batch){0};
    pthread_mutex_lock(&queue->lock);
    if (!can_take(queue)) {
        fl_wait_ms(&queue->taker_wakes, &queue->lock, wait_ms);
    }
    bool has_messages = can_take(queue);
    bool was_returned = queue->returned;
    claim *taken = has_messages ? begin_claim(queue) : NULL;
    pthread_mutex_unlock(&queue->lock);
    if (!taken) {
        return !has_messages || fl_fail_memory(error);
    }

    /* A returned span was one batch, and so is read whole. */
    fl_message_span span = taken->span;
    bool ok = fl_message_table_read(queue->database, &span, arena, batch, error);
    bool holds_inherited = batch->count && is_inherited(queue, span);
    if (holds_inherited) {
        fl_message_table_mark_begun(queue->database, span);
    }

    pthread_mutex_lock(&queue->lock);
    queue->last_taken = ok ? fl_max(queue->last_taken, span.last) : queue->last_taken;
    queue->is_taking = holds_inherited;
    if (batch->count) {
        taken->span = span;
        batch->claim = taken;
    } else if (!ok && was_returned) {
        push_claim(&queue->returned, taken);
    } else {
        free(taken);
    }
    if (can_take(queue)) {
        pthread_cond_signal(&queue->taker_wakes);
    }
    pthread_mutex_unlock(&queue->lock);
    return ok;
}

static void finish(fl_queue *self, fl_message_batch *batch, bool is_stored) {
    sqlite_queue *queue = (sqlite_queue *)self;
    claim *finished = batch->claim;
    fl_message_span span = finished->span;
    *batch = (fl_message_batch){0};
    if (is_inherited(queue, span) && !is_stored) {
        fl_message_table_unmark(queue->database, span);
    } else if (is_inherited(queue, span)) {
        /* The next message may kill the process before a late deletion. */
        commit(queue, &(arrivals){0}, &(claim){.span = span}, NULL);
    }
    pthread_mutex_lock(&queue->lock);
    push_claim(is_stored ? &queue->stored : &queue->returned, finished);
    queue->backlog -= is_stored ? span.count : 0;
    queue->bytes -= is_stored ? span.bytes : 0;
    queue->is_taking &= !is_inherited(queue, span);
    pthread_mutex_unlock(&queue->lock);
}

static uint64_t backlog(fl_queue *self) {
    sqlite_queue *queue = (sqlite_queue *)self;
    pthread_mutex_lock(&queue->lock);
    uint64_t count = queue->backlog;
    pthread_mutex_unlock(&queue->lock);
    return count;
}

static void release(sqlite_queue *queue) {
    free_claims(queue->stored);
    free_claims(queue->returned);
    fl_database_close(queue->database);
    free(queue);
}

static void close_queue(fl_queue *self) {
    sqlite_queue *queue = (sqlite_queue *)self;
    pthread_mutex_lock(&queue->lock);
    queue->is_closing = true;
    pthread_cond_signal(&queue->writer_wakes);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->writer, NULL);
    release(queue);
}

fl_queue *fl_sqlite_queue_open(const char *path, uint64_t max_bytes, fl_error *error) {
    sqlite_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        fl_fail_memory(error);
        return NULL;
    }
    fl_message_span inherited = {0};
    fl_database *database = fl_message_table_open(path, &inherited, error);
    if (!database) {
        free(queue);
        return NULL;
    }
    *queue = (sqlite_queue){.interface = {.put = put,
                                          .take = take,
                                          .finish = finish,
                                          .backlog = backlog,
                                          .close = close_queue},
                            .database = database,
                            .max_bytes = max_bytes,
                            .last_inherited = inherited.last,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .writer_wakes = PTHREAD_COND_INITIALIZER,
                            .taker_wakes = PTHREAD_COND_INITIALIZER,
                            .last_written = inherited.last,
                            .backlog = inherited.count,
                            .bytes = inherited.bytes};
    if (pthread_create(&queue->writer, NULL, run_writer, queue) != 0) {
        fl_error_set(error, "%s: could not start a thread", path);
        release(queue);
        return NULL;
    }
    return &queue->interface;
}
