/* Changing topics. Each call waits a few seconds at most, and fails in the broker's own words. */
#pragma once

#include "triage/queue/kafka/client.h"

/* Frees `topic`. It is no failure that another was first. */
bool fl_kafka_create_topic(rd_kafka_t *handle, rd_kafka_NewTopic_t *topic, fl_error *error);

/* Deletes all that is before these offsets. */
bool fl_kafka_delete_records(rd_kafka_t *handle, const rd_kafka_topic_partition_list_t *ends,
                             fl_error *error);
