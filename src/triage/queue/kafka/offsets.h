/* Asking brokers about a topic and a group's place in it. Each call waits a few seconds at most. */
#pragma once

#include "triage/queue/kafka/client.h"

typedef struct {
    int partitions; /* 0 if there is no such topic */
    int brokers;
} fl_kafka_topic_size;

bool fl_kafka_find_topic(rd_kafka_t *handle, const char *topic, fl_kafka_topic_size *size,
                         fl_error *error);

/* What the handle's group has not yet committed. Both lists have every partition, in order. */
typedef struct {
    rd_kafka_topic_partition_list_t *starts, *ends;
    uint64_t count;
    uint64_t expired; /* records that the brokers deleted before the group came to them */
} fl_kafka_lag;

/* For a handle that is not reading. The lag is to be freed even after a failure. */
bool fl_kafka_lag_measure(rd_kafka_t *handle, const char *topic, fl_kafka_lag *lag,
                          fl_error *error);
void fl_kafka_lag_free(fl_kafka_lag *lag);

bool fl_kafka_commit_offsets(rd_kafka_t *handle, const rd_kafka_topic_partition_list_t *offsets,
                             fl_error *error);
