#include "server/inbox/kafka_options.h"

#include "server/log.h"

static void complain(const char *what, const fl_error *error) {
    fl_log(FL_LOG_ERROR, what, FL_LOG_TEXT("error", error->message));
}

fl_kafka_options fl_kafka_options_of(const fl_settings *settings) {
    return (fl_kafka_options){.brokers = settings->kafka.brokers,
                              .topic = settings->kafka.topic,
                              .group = settings->kafka.group,
                              .properties = settings->kafka.options,
                              .partitions = settings->kafka.partitions,
                              .complain = complain};
}
