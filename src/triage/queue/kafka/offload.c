#include "triage/queue/kafka/offload.h"

#include "base/clock.h"
#include "io/digest.h"
#include "io/s3/bucket.h"
#include "io/threads.h"
#include "triage/queue/kafka/record.h"

#include <sys/queue.h>

enum { UPLOADERS = 4, MAX_WAIT_MS = 10000 };

typedef struct upload {
    fl_message message;
    fl_message_receipt *receipt;
    void *context;
    uint64_t deadline_ms; /* for its beginning */
    STAILQ_ENTRY(upload) link;
} upload;

struct fl_kafka_offload {
    fl_kafka *kafka;
    fl_kafka_producer *producer;
    fl_threads uploaders;
    atomic_bool is_stopping;

    pthread_mutex_t lock;
    pthread_cond_t wakes;
    STAILQ_HEAD(, upload) waiting;
};

/* Each copy of an event has an object of its own, since storing one copy deletes its object. */
static bool store_body(const fl_kafka *kafka, fl_bytes body, fl_uuid *object, fl_error *error) {
    fl_error cause;
    if (fl_random_bytes(object->bytes, sizeof object->bytes, &cause) &&
        fl_bucket_put(kafka->options.bucket, fl_kafka_name_object(*object).text,
                      fl_bytes_as_str(body), &cause)) {
        return true;
    }
    kafka->options.complain("a large message was refused", &cause);
    return fl_fail(error, "the bucket did not take it");
}

static void carry_out(fl_kafka_offload *offload, const upload *job) {
    fl_error error;
    fl_uuid object;
    bool is_in_time = !offload->is_stopping && fl_now_ms() < job->deadline_ms;
    if ((is_in_time || fl_fail(&error, "too many large messages are waiting")) &&
        store_body(offload->kafka, job->message.body, &object, &error)) {
        fl_kafka_produce(offload->producer, &job->message, object, job->receipt, job->context);
    } else {
        job->receipt(job->context, &error);
    }
}

/* NULL once there will be no more. */
static upload *await_upload(fl_kafka_offload *offload) {
    pthread_mutex_lock(&offload->lock);
    while (STAILQ_EMPTY(&offload->waiting) && !offload->is_stopping) {
        pthread_cond_wait(&offload->wakes, &offload->lock);
    }
    upload *job = STAILQ_FIRST(&offload->waiting);
    if (job) {
        STAILQ_REMOVE_HEAD(&offload->waiting, link);
    }
    pthread_mutex_unlock(&offload->lock);
    return job;
}

static void *run_uploader(void *offload) {
    for (upload *job = NULL; (job = await_upload(offload)); free(job)) {
        carry_out(offload, job);
    }
    return NULL;
}

void fl_kafka_offload_put(fl_kafka_offload *offload, const fl_message *message,
                          fl_message_receipt *receipt, void *context) {
    upload *job = malloc(sizeof *job);
    if (!job) {
        fl_error error;
        fl_fail_memory(&error);
        receipt(context, &error);
        return;
    }
    *job = (upload){*message, receipt, context, .deadline_ms = fl_now_ms() + MAX_WAIT_MS};
    pthread_mutex_lock(&offload->lock);
    STAILQ_INSERT_TAIL(&offload->waiting, job, link);
    pthread_cond_signal(&offload->wakes);
    pthread_mutex_unlock(&offload->lock);
}

fl_kafka_offload *fl_kafka_offload_start(fl_kafka *kafka, fl_kafka_producer *producer,
                                         fl_error *error) {
    fl_kafka_offload *offload = malloc(sizeof *offload);
    if (!offload) {
        fl_fail_memory(error);
        return NULL;
    }
    *offload = (fl_kafka_offload){kafka, producer, .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .wakes = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&offload->waiting);
    if (!fl_threads_start(&offload->uploaders, UPLOADERS, run_uploader, offload, error)) {
        fl_kafka_offload_stop(offload);
        return NULL;
    }
    return offload;
}

void fl_kafka_offload_stop(fl_kafka_offload *offload) {
    if (offload) {
        pthread_mutex_lock(&offload->lock);
        offload->is_stopping = true;
        pthread_cond_broadcast(&offload->wakes);
        pthread_mutex_unlock(&offload->lock);
        fl_threads_join(&offload->uploaders);
        free(offload);
    }
}
