#include "triage/queue/kafka/consumer.h"
#include "triage/queue/kafka/monitor.h"
#include "triage/queue/kafka/offload.h"

#include <stdlib.h>

/* Half of what a broker takes by default. */
enum { MAX_INLINE_BYTES = 512 << 10 };

typedef struct {
    fl_queue interface;
    fl_kafka kafka;
    fl_kafka_producer *producer;
    fl_kafka_offload *offload; /* NULL without a bucket */
    fl_kafka_monitor *monitor;
    pthread_key_t consumer; /* each thread's own, which leaves the group when the thread ends */
    pthread_mutex_t suspect_lock;
} kafka_queue;

static void put(fl_queue *self, const fl_message *message, fl_message_receipt *receipt,
                void *context) {
    kafka_queue *queue = (kafka_queue *)self;
    if (queue->offload && message->body.len > MAX_INLINE_BYTES) {
        fl_kafka_offload_put(queue->offload, message, receipt, context);
    } else {
        fl_kafka_produce(queue->producer, message, (fl_uuid){{0}}, receipt, context);
    }
}

static void close_consumer(void *consumer) {
    fl_kafka_consumer_close(consumer);
}

static fl_kafka_consumer *join_group(kafka_queue *queue, fl_error *error) {
    fl_kafka_consumer *consumer =
        fl_kafka_consumer_open(&queue->kafka, queue->producer, &queue->suspect_lock, error);
    if (consumer && pthread_setspecific(queue->consumer, consumer) != 0) {
        fl_kafka_consumer_close(consumer);
        fl_fail_memory(error);
        return NULL;
    }
    return consumer;
}

static bool take(fl_queue *self, unsigned wait_ms, fl_arena *arena, fl_message_batch *batch,
                 fl_error *error) {
    kafka_queue *queue = (kafka_queue *)self;
    *batch = (fl_message_batch){0};
    fl_kafka_consumer *consumer = pthread_getspecific(queue->consumer);
    if (!consumer && !fl_kafka_await_topics(queue->monitor, wait_ms)) {
        return true;
    }
    return (consumer || (consumer = join_group(queue, error))) &&
           fl_kafka_take(consumer, wait_ms, arena, batch, error);
}

static void finish(fl_queue *self, fl_message_batch *batch, bool is_stored) {
    (void)self;
    fl_kafka_finish(batch->claim, is_stored);
    *batch = (fl_message_batch){0};
}

static uint64_t backlog(fl_queue *self) {
    return fl_kafka_last_backlog(((kafka_queue *)self)->monitor);
}

static bool count_backlog(fl_queue *self, uint64_t *count, fl_error *error) {
    return fl_kafka_count_backlog(((kafka_queue *)self)->monitor, count, error);
}

static bool check(fl_queue *self, fl_error *error) {
    return fl_kafka_is_writable(((kafka_queue *)self)->monitor, error);
}

static void close_queue(fl_queue *self) {
    kafka_queue *queue = (kafka_queue *)self;
    fl_kafka_offload_stop(queue->offload);
    fl_kafka_producer_close(queue->producer);
    fl_kafka_monitor_stop(queue->monitor);
    pthread_key_delete(queue->consumer);
    free(queue);
}

static bool start(kafka_queue *queue, const fl_kafka_options *options, fl_error *error) {
    fl_kafka *kafka = &queue->kafka;
    return fl_kafka_init(kafka, options, error) &&
           (queue->producer = fl_kafka_producer_open(kafka, error)) &&
           (!options->bucket ||
            (queue->offload = fl_kafka_offload_start(kafka, queue->producer, error))) &&
           (queue->monitor = fl_kafka_monitor_start(kafka, error));
}

fl_queue *fl_kafka_queue_open(const fl_kafka_options *options, fl_error *error) {
    pthread_key_t consumer = 0;
    kafka_queue *queue = malloc(sizeof *queue);
    if (!queue || pthread_key_create(&consumer, close_consumer) != 0) {
        free(queue);
        fl_fail_memory(error);
        return NULL;
    }
    *queue = (kafka_queue){.interface = {.put = put,
                                         .take = take,
                                         .finish = finish,
                                         .backlog = backlog,
                                         .count_backlog = count_backlog,
                                         .check = check,
                                         .close = close_queue},
                           .consumer = consumer,
                           .suspect_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!start(queue, options, error)) {
        close_queue(&queue->interface);
        return NULL;
    }
    return &queue->interface;
}
