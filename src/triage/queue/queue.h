/* The durable queue between accepting and processing. Delivery is at least once: the event store
 * makes a second one harmless. */
#pragma once

#include "base/arena.h"
#include "base/uuid.h"

/* These numbers are stored. */
typedef enum {
    FL_MESSAGE_ENVELOPE = 1, /* a Sentry envelope */
    FL_MESSAGE_REPORT = 2,   /* a file in any format that `symbolicate` reads */
    FL_MESSAGE_EVENT = 3     /* a Sentry event that came alone, and so is stored as it is packed */
} fl_message_kind;

typedef struct {
    fl_message_kind kind;
    uint64_t project;
    fl_uuid id; /* the event's, or else a digest of the body */
    uint64_t received_ms;
    fl_str name;   /* of a dropped file */
    fl_bytes body; /* packed by triage/packing.h */
    /* Set by `take`: how often processing it has begun and never ended, as when it kills the
     * process. */
    uint32_t failed_attempts;
} fl_message;

/* `error` is NULL once the message is durable. May run on any thread. */
typedef void fl_message_receipt(void *context, const fl_error *error);

typedef struct {
    const fl_message *messages;
    size_t count;
    void *claim; /* the queue's own */
} fl_message_batch;

typedef struct fl_queue fl_queue;

/* Every function may be called from any thread. */
struct fl_queue {
    /* Never waits. The message's memory must last until its receipt, which always comes. */
    void (*put)(fl_queue *self, const fl_message *message, fl_message_receipt *receipt,
                void *context);
    /* Claims the oldest messages that nobody holds, waiting up to `wait_ms` for the first. The
     * batch may be empty; if it is not, the same thread must `finish` it before it takes again. */
    bool (*take)(fl_queue *self, unsigned wait_ms, fl_arena *arena, fl_message_batch *batch,
                 fl_error *error);
    /* A batch that is not stored comes again. */
    void (*finish)(fl_queue *self, fl_message_batch *batch, bool is_stored);
    /* Messages that are accepted and not yet stored. Never waits, and so may be a little old. */
    uint64_t (*backlog)(fl_queue *self);
    /* The same as of now, which may wait. NULL in a queue whose `backlog` is never old. */
    bool (*count_backlog)(fl_queue *self, uint64_t *count, fl_error *error);
    /* Whether a `put` could succeed now. It may wait. NULL in a queue that is never away. */
    bool (*check)(fl_queue *self, fl_error *error);
    /* Gives every outstanding receipt first. */
    void (*close)(fl_queue *self);
};
