#include "triage/queue/kafka/client.h"

#include "base/clock.h"

#include <stdio.h>
#include <syslog.h>

#define DEAD_SUFFIX ".dead"

enum { QUIET_MS = 10000, MAX_PARTITIONS = 10000 };

typedef struct {
    const char *name, *value; /* a NULL value leaves librdkafka's own */
    bool is_fixed;            /* the queue's promises rest on it */
} property;

/* One table serves both kinds of handle: each ignores what is meant for the other. */
static const property properties[] = {
    {"acks", "all", true},
    {"request.required.acks", NULL, true},
    {"enable.idempotence", "true", true},
    {"transactional.id", NULL, true},
    {"delivery.report.only.error", NULL, true},
    {"enable.auto.commit", "false", true},
    {"enable.partition.eof", NULL, true},
    {"auto.offset.reset", "earliest", true},
    {"partition.assignment.strategy", "range", true},
    {"group.id", NULL, true},
    {"group.instance.id", NULL, true},
    {"group.protocol", NULL, true},
    {"client.id", "faultline", false},
    {"allow.auto.create.topics", "false", false}, /* a broker would give it one partition */
    {"socket.nagle.disable", "true", false},
    {"socket.keepalive.enable", "true", false},
    {"reconnect.backoff.max.ms", "2000", false},
    {"topic.metadata.refresh.interval.ms", "30000", false},
    {"message.timeout.ms", "5000", false},
    {"message.max.bytes", "16777216", false},
    {"linger.ms", "1", false},
    {"queue.buffering.max.kbytes", "262144", false},
    {"session.timeout.ms", "10000", false},
    {"heartbeat.interval.ms", "1000", false},
    {"fetch.wait.max.ms", "100", false},
    {"queued.max.messages.kbytes", "32768", false}};

static bool is_fixed(fl_str name) {
    fl_str_eat(&name, "topic.");
    for (size_t i = 0; i < FL_COUNT(properties); i++) {
        if (properties[i].is_fixed && fl_str_is(name, properties[i].name)) {
            return true;
        }
    }
    return false;
}

static bool set(rd_kafka_conf_t *conf, const char *name, const char *value, fl_error *error) {
    char cause[sizeof error->message];
    return !value ||
           rd_kafka_conf_set(conf, name, value, cause, sizeof cause) == RD_KAFKA_CONF_OK ||
           fl_fail(error, "%s", cause);
}

/* As after a wrong separator. librdkafka's errors would quote it. */
static bool has_secret_entry(const char *value) {
    return strchr(value, '=') && (strstr(value, ".password") || strstr(value, ".secret"));
}

/* An entry that is not understood may be part of a password, so only its place is named. */
static bool set_entry(rd_kafka_conf_t *conf, fl_str entry, size_t place, fl_error *error) {
    bool has_value = memchr(entry.ptr, '=', entry.len);
    fl_arena arena = {0};
    fl_str name = fl_arena_str(&arena, fl_str_trim(fl_str_next_part(&entry, '=')));
    fl_str value = fl_arena_str(&arena, fl_str_trim(entry));
    char cause[sizeof error->message] = "out of memory";
    rd_kafka_conf_res_t result = RD_KAFKA_CONF_INVALID;
    if (!has_value) {
        result = RD_KAFKA_CONF_UNKNOWN;
    } else if (is_fixed(name)) {
        snprintf(cause, sizeof cause, "%s cannot be changed", name.ptr);
    } else if (value.ptr && has_secret_entry(value.ptr)) {
        snprintf(cause, sizeof cause, "entry %zu runs into the next: give each a line", place);
    } else if (name.ptr && value.ptr) {
        result = rd_kafka_conf_set(conf, name.ptr, value.ptr, cause, sizeof cause);
    }
    fl_arena_free(&arena);
    if (result == RD_KAFKA_CONF_UNKNOWN) {
        return fl_fail(error, "entry %zu is not NAME=VALUE with a name that librdkafka %s knows",
                       place, rd_kafka_version_str());
    }
    return result == RD_KAFKA_CONF_OK || fl_fail(error, "%s", cause);
}

static bool set_entries(rd_kafka_conf_t *conf, const char *entries, fl_error *error) {
    char separator = strchr(entries, '\n') ? '\n' : ',';
    fl_str rest = fl_str_of(entries);
    fl_str_eat(&rest, "\xef\xbb\xbf");
    for (size_t place = 1; rest.len; place++) {
        fl_str entry = fl_str_trim(fl_str_next_part(&rest, separator));
        if (entry.len && entry.ptr[0] != '#' && !set_entry(conf, entry, place, error)) {
            return fl_fail_in(error, "kafka.options");
        }
    }
    return true;
}

static bool configure(rd_kafka_conf_t *conf, const fl_kafka_client *client, fl_error *error) {
    const fl_kafka_options *options = &client->kafka->options;
    for (size_t i = 0; i < FL_COUNT(properties); i++) {
        if (!set(conf, properties[i].name, properties[i].value, error)) {
            return false;
        }
    }
    return set(conf, "bootstrap.servers", options->brokers, error) &&
           set(conf, "group.id", client->group, error) &&
           (!options->properties || set_entries(conf, options->properties, error));
}

static void take_log(const rd_kafka_t *handle, int level, const char *facility, const char *text) {
    const fl_kafka_client *client = rd_kafka_opaque(handle);
    if (level <= LOG_WARNING && strcmp(facility, "CONFWARN") != 0) {
        fl_kafka_complain(client->kafka, text);
    }
}

static void rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                      rd_kafka_topic_partition_list_t *partitions, void *opaque) {
    const fl_kafka_client *client = opaque;
    bool is_assigned = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    client->on_rebalance(client->context, is_assigned, partitions);
    rd_kafka_assign(handle, is_assigned ? partitions : NULL);
}

rd_kafka_t *fl_kafka_connect(fl_kafka_client *client, fl_error *error) {
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, client);
    rd_kafka_conf_set_log_cb(conf, take_log);
    rd_kafka_conf_set_dr_msg_cb(conf, client->on_delivery);
    rd_kafka_conf_set_rebalance_cb(conf, client->on_rebalance ? rebalance : NULL);
    rd_kafka_t *handle = NULL;
    char cause[sizeof error->message];
    rd_kafka_type_t type = client->group ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER;
    if (configure(conf, client, error) &&
        !(handle = rd_kafka_new(type, conf, cause, sizeof cause))) {
        fl_error_set(error, "kafka.options: %s", cause);
    }
    if (!handle) {
        rd_kafka_conf_destroy(conf);
    }
    return handle;
}

bool fl_kafka_init(fl_kafka *kafka, const fl_kafka_options *options, fl_error *error) {
    static const char legal[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const size_t longest = FL_KAFKA_MAX_TOPIC_LENGTH - strlen(DEAD_SUFFIX);
    size_t length = strspn(options->topic, legal);
    if (!length || length > longest || options->topic[length]) {
        return fl_fail(error, "kafka.topic: it takes up to %zu letters, digits, '.', '_' and '-'",
                       longest);
    }
    if (options->partitions > MAX_PARTITIONS) {
        return fl_fail(error, "kafka.partitions: there can be at most %d", MAX_PARTITIONS);
    }
    *kafka = (fl_kafka){.options = *options};
    snprintf(kafka->dead_topic, sizeof kafka->dead_topic, "%s" DEAD_SUFFIX, options->topic);
    return true;
}

void fl_kafka_complain(fl_kafka *kafka, const char *cause) {
    uint64_t now = fl_now_ms();
    uint_fast64_t until = kafka->quiet_until_ms;
    if (now >= until &&
        atomic_compare_exchange_strong(&kafka->quiet_until_ms, &until, now + QUIET_MS)) {
        fl_error error;
        fl_error_set(&error, "%s", cause);
        kafka->options.complain("there is trouble with Kafka", &error);
    }
}

bool fl_kafka_check(rd_kafka_resp_err_t code, fl_error *error) {
    return !code || fl_fail(error, "Kafka: %s", rd_kafka_err2str(code));
}

bool fl_kafka_check_each(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t *list,
                         fl_error *error) {
    for (int i = 0; !code && i < list->cnt; i++) {
        code = list->elems[i].err;
    }
    return fl_kafka_check(code, error);
}
