/* The queue as a Kafka topic, which any number of processes fill and empty. */
#pragma once

#include "io/s3/bucket.h"
#include "triage/queue/queue.h"

typedef struct {
    const char *brokers, *topic, *group;
    const char *properties; /* librdkafka's, as the setting `kafka.options` has them; may be NULL */
    uint64_t partitions;    /* for a topic that has to be created */
    fl_bucket *bucket;      /* for large messages; may be NULL */
    /* Told of trouble that no call returns. `what` is fixed text. */
    void (*complain)(const char *what, const fl_error *error);
} fl_kafka_options;

/* Waits for no broker. What the options point to must outlast the queue. A thread joins the group
 * with its first `take`, and leaves it by ending, which it must do before the queue is closed. */
fl_queue *fl_kafka_queue_open(const fl_kafka_options *options, fl_error *error);
