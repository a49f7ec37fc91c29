/* Writing records. Each is confirmed once all in-sync replicas have it. Thread-safe. */
#pragma once

#include "triage/queue/kafka/client.h"

#define FL_KAFKA_REASON_HEADER "faultline-reason"

typedef struct fl_kafka_producer fl_kafka_producer;

fl_kafka_producer *fl_kafka_producer_open(fl_kafka *kafka, fl_error *error);
/* Gives every outstanding receipt first. Takes NULL too. */
void fl_kafka_producer_close(fl_kafka_producer *producer);

/* As the queue's `put`. `object`, if it is set, stands for the body. */
void fl_kafka_produce(fl_kafka_producer *producer, const fl_message *message, fl_uuid object,
                      fl_message_receipt *receipt, void *context);

/* Writes a copy of a record to `topic`, and waits for the broker. `reason` may be NULL. */
bool fl_kafka_forward(fl_kafka_producer *producer, const rd_kafka_message_t *record,
                      const char *topic, const char *reason, fl_error *error);
