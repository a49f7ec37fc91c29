/* A thread that creates the topics, and then keeps an eye on the brokers and the group's lag. */
#pragma once

#include "triage/queue/kafka/client.h"

typedef struct fl_kafka_monitor fl_kafka_monitor;

fl_kafka_monitor *fl_kafka_monitor_start(fl_kafka *kafka, fl_error *error);
void fl_kafka_monitor_stop(fl_kafka_monitor *monitor); /* takes NULL too */

/* Whether the topics have been seen, waiting that long for it. */
bool fl_kafka_await_topics(fl_kafka_monitor *monitor, unsigned wait_ms);

/* From the last look, a second or so ago. */
uint64_t fl_kafka_last_backlog(fl_kafka_monitor *monitor);

/* These ask the brokers. */
bool fl_kafka_is_writable(fl_kafka_monitor *monitor, fl_error *error);
bool fl_kafka_count_backlog(fl_kafka_monitor *monitor, uint64_t *count, fl_error *error);
