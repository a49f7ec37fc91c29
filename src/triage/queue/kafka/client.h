/* librdkafka's handles, made from the operator's settings. */
#pragma once

#include "triage/queue/kafka_queue.h"

#include <librdkafka/rdkafka.h>
#include <stdatomic.h>

enum {
    FL_KAFKA_WAIT_MS = 2000,           /* for a broker's answer to anything but a write */
    FL_KAFKA_MAX_TOPIC_LENGTH = 249,   /* Kafka's limit */
    FL_KAFKA_MAX_DEAD_BYTES = 16 << 20 /* room for any record of the topic, and its reason */
};

/* What all handles of a process share. It must not move while there are any. */
typedef struct {
    fl_kafka_options options;
    char dead_topic[FL_KAFKA_MAX_TOPIC_LENGTH + 1];
    atomic_uint_fast64_t quiet_until_ms;
} fl_kafka;

bool fl_kafka_init(fl_kafka *kafka, const fl_kafka_options *options, fl_error *error);

/* For trouble that repeats while it lasts: most of it is left unsaid. */
void fl_kafka_complain(fl_kafka *kafka, const char *cause);

typedef struct {
    const char *group; /* NULL for a producer */
    void (*on_delivery)(rd_kafka_t *, const rd_kafka_message_t *, void *);
    /* `context` is the client's. */
    void (*on_rebalance)(void *context, bool is_assigned, rd_kafka_topic_partition_list_t *);
    void *context;
    fl_kafka *kafka;
} fl_kafka_client;

/* Waits for no broker. `client` must outlast the handle. */
rd_kafka_t *fl_kafka_connect(fl_kafka_client *client, fl_error *error);

/* True for no error. The message names no address, so a sender may see it. */
bool fl_kafka_check(rd_kafka_resp_err_t code, fl_error *error);
/* Likewise for a request about partitions, each of which may have failed. */
bool fl_kafka_check_each(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t *list,
                         fl_error *error);
