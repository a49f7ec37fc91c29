#include "triage/queue/kafka/monitor.h"

#include "base/clock.h"
#include "io/threads.h"
#include "triage/queue/kafka/admin.h"
#include "triage/queue/kafka/offsets.h"

#include <inttypes.h>
#include <stdio.h>

enum { LOOK_INTERVAL_MS = 1000, WANTED_REPLICAS = 3 };

struct fl_kafka_monitor {
    fl_kafka_client client;
    rd_kafka_t *handle; /* knows the group, and is no member of it */
    fl_threads thread;
    atomic_uint_fast64_t backlog;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool has_topics, is_stopping;
};

static rd_kafka_NewTopic_t *plan_topic(const fl_kafka *kafka, const char *name, int brokers) {
    bool is_dead = name == kafka->dead_topic;
    int replicas = brokers < WANTED_REPLICAS ? brokers : WANTED_REPLICAS;
    int partitions = is_dead ? 1 : (int)kafka->options.partitions;
    char text[sizeof(fl_error)];
    rd_kafka_NewTopic_t *topic =
        rd_kafka_NewTopic_new(name, partitions, replicas, text, sizeof text);
    if (topic && replicas == WANTED_REPLICAS) {
        rd_kafka_NewTopic_set_config(topic, "min.insync.replicas", "2");
    }
    if (topic && is_dead) {
        snprintf(text, sizeof text, "%d", FL_KAFKA_MAX_DEAD_BYTES);
        rd_kafka_NewTopic_set_config(topic, "max.message.bytes", text);
        rd_kafka_NewTopic_set_config(topic, "retention.ms", "-1");
    }
    return topic;
}

/* One that has just been created counts as there when a later look finds it. */
static bool provide_topic(fl_kafka_monitor *monitor, const char *name, bool *was_missing,
                          fl_error *error) {
    fl_kafka_topic_size size;
    bool ok = fl_kafka_find_topic(monitor->handle, name, &size, error);
    if (!ok || size.partitions) {
        return ok || fl_fail_in(error, name);
    }
    *was_missing = true;
    fl_error cause = {"the cluster lists no broker"};
    rd_kafka_NewTopic_t *topic = plan_topic(monitor->client.kafka, name, size.brokers);
    return (topic && fl_kafka_create_topic(monitor->handle, topic, &cause)) ||
           fl_fail(error, "%s: there is no such topic, and creating it failed: %s", name,
                   cause.message);
}

/* Returns how long to wait before the next look. */
static unsigned look(fl_kafka_monitor *monitor) {
    fl_kafka *kafka = monitor->client.kafka;
    fl_error error;
    bool was_missing = false;
    bool ok = provide_topic(monitor, kafka->options.topic, &was_missing, &error) &&
              provide_topic(monitor, kafka->dead_topic, &was_missing, &error);
    if (ok && was_missing) {
        return LOOK_INTERVAL_MS / 10;
    }
    pthread_mutex_lock(&monitor->lock);
    monitor->has_topics |= ok;
    pthread_cond_broadcast(&monitor->changed);
    pthread_mutex_unlock(&monitor->lock);
    uint64_t count = 0;
    if (!ok || !fl_kafka_count_backlog(monitor, &count, &error)) {
        fl_kafka_complain(kafka, error.message);
    }
    return LOOK_INTERVAL_MS;
}

static void *watch(void *context) {
    fl_kafka_monitor *monitor = context;
    for (bool is_stopping = false; !is_stopping;) {
        unsigned pause_ms = look(monitor);
        pthread_mutex_lock(&monitor->lock);
        if (!monitor->is_stopping) {
            fl_wait_ms(&monitor->changed, &monitor->lock, pause_ms);
        }
        is_stopping = monitor->is_stopping;
        pthread_mutex_unlock(&monitor->lock);
    }
    return NULL;
}

fl_kafka_monitor *fl_kafka_monitor_start(fl_kafka *kafka, fl_error *error) {
    fl_kafka_monitor *monitor = malloc(sizeof *monitor);
    if (!monitor) {
        fl_fail_memory(error);
        return NULL;
    }
    *monitor = (fl_kafka_monitor){.client = {.kafka = kafka, .group = kafka->options.group},
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    if ((monitor->handle = fl_kafka_connect(&monitor->client, error)) &&
        fl_threads_start(&monitor->thread, 1, watch, monitor, error)) {
        return monitor;
    }
    fl_kafka_monitor_stop(monitor);
    return NULL;
}

void fl_kafka_monitor_stop(fl_kafka_monitor *monitor) {
    if (monitor && monitor->handle) {
        pthread_mutex_lock(&monitor->lock);
        monitor->is_stopping = true;
        pthread_cond_broadcast(&monitor->changed);
        pthread_mutex_unlock(&monitor->lock);
        fl_threads_join(&monitor->thread);
        rd_kafka_destroy(monitor->handle);
    }
    free(monitor);
}

bool fl_kafka_await_topics(fl_kafka_monitor *monitor, unsigned wait_ms) {
    pthread_mutex_lock(&monitor->lock);
    if (!monitor->has_topics) {
        fl_wait_ms(&monitor->changed, &monitor->lock, wait_ms);
    }
    bool has_topics = monitor->has_topics;
    pthread_mutex_unlock(&monitor->lock);
    return has_topics;
}

uint64_t fl_kafka_last_backlog(fl_kafka_monitor *monitor) {
    return monitor->backlog;
}

bool fl_kafka_is_writable(fl_kafka_monitor *monitor, fl_error *error) {
    const char *topic = monitor->client.kafka->options.topic;
    fl_kafka_topic_size size;
    return fl_kafka_find_topic(monitor->handle, topic, &size, error) &&
           (size.partitions || fl_fail(error, "Kafka: there is no topic %s", topic));
}

bool fl_kafka_count_backlog(fl_kafka_monitor *monitor, uint64_t *count, fl_error *error) {
    fl_kafka *kafka = monitor->client.kafka;
    fl_kafka_lag lag;
    bool ok = fl_kafka_lag_measure(monitor->handle, kafka->options.topic, &lag, error);
    if (ok) {
        monitor->backlog = *count = lag.count;
    }
    if (lag.expired) {
        fl_error loss;
        fl_error_set(&loss, "the topic's retention deleted %" PRIu64 " messages unread",
                     lag.expired);
        fl_kafka_complain(kafka, loss.message);
    }
    fl_kafka_lag_free(&lag);
    return ok;
}
