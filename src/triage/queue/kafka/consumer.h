/* One member of the group, for one thread. Partitions move only while it gathers, so never while it
 * has a batch out. */
#pragma once

#include "triage/queue/kafka/producer.h"

#include <pthread.h>

typedef struct fl_kafka_consumer fl_kafka_consumer;

/* `suspect_lock` is the process's: suspect batches go one at a time, so that none is blamed for
 * another. The producer writes the dead letters. */
fl_kafka_consumer *fl_kafka_consumer_open(fl_kafka *kafka, fl_kafka_producer *producer,
                                          pthread_mutex_t *suspect_lock, fl_error *error);
void fl_kafka_consumer_close(fl_kafka_consumer *consumer);

/* As the queue's functions. */
bool fl_kafka_take(fl_kafka_consumer *consumer, unsigned wait_ms, fl_arena *arena,
                   fl_message_batch *batch, fl_error *error);
void fl_kafka_finish(fl_kafka_consumer *consumer, bool is_stored);
