/* What the settings say of Kafka. */
#pragma once

#include "server/settings.h"
#include "triage/queue/kafka_queue.h"

/* Trouble goes to the log. The bucket is left for the caller to set. */
fl_kafka_options fl_kafka_options_of(const fl_settings *settings);
