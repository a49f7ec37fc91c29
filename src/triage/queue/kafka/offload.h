/* Messages too large for a broker: the body goes to the bucket, and then its name to the topic. */
#pragma once

#include "triage/queue/kafka/producer.h"

typedef struct fl_kafka_offload fl_kafka_offload;

fl_kafka_offload *fl_kafka_offload_start(fl_kafka *kafka, fl_kafka_producer *producer,
                                         fl_error *error);
/* Finishes the uploads that have begun, and fails the rest. Takes NULL too. */
void fl_kafka_offload_stop(fl_kafka_offload *offload);

/* As the queue's `put`. */
void fl_kafka_offload_put(fl_kafka_offload *offload, const fl_message *message,
                          fl_message_receipt *receipt, void *context);
