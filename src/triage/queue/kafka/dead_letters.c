/* A group of their own, which never has a member, remembers how far they are dealt with. */
#include "triage/queue/kafka/admin.h"
#include "triage/queue/kafka/offsets.h"
#include "triage/queue/kafka/producer.h"
#include "triage/queue/kafka/record.h"
#include "triage/queue/kafka_dead_letters.h"

enum { MAX_SILENCE_MS = 15000 };

typedef struct {
    fl_kafka kafka;
    rd_kafka_t *handle;
    fl_kafka_producer *producer; /* NULL unless they are replayed */
    fl_letter_visitor *visit;
    void *context;
} letter_reader;

static fl_dead_letter letter_of(const rd_kafka_message_t *raw) {
    fl_kafka_record record;
    fl_kafka_record_read((fl_bytes){raw->payload, raw->len}, &record, NULL);
    rd_kafka_headers_t *headers = NULL;
    const void *reason = "";
    size_t size = 0;
    if (!rd_kafka_message_headers(raw, &headers)) {
        rd_kafka_header_get_last(headers, FL_KAFKA_REASON_HEADER, &reason, &size);
    }
    return (fl_dead_letter){record.message, {reason, size}};
}

static bool deal_with(const letter_reader *reader, const rd_kafka_message_t *raw, fl_error *error) {
    if (reader->producer &&
        !fl_kafka_forward(reader->producer, raw, reader->kafka.options.topic, NULL, error)) {
        return false;
    }
    fl_dead_letter letter = letter_of(raw);
    reader->visit(reader->context, &letter);
    return true;
}

/* It stops at the ends that were measured, since a replayed letter may come back meanwhile. */
static bool read_letters(const letter_reader *reader, fl_kafka_lag *lag, fl_error *error) {
    bool ok = fl_kafka_check(rd_kafka_assign(reader->handle, lag->starts), error);
    while (ok && lag->count) {
        rd_kafka_message_t *raw = rd_kafka_consumer_poll(reader->handle, MAX_SILENCE_MS);
        if (!raw) {
            return fl_kafka_check(RD_KAFKA_RESP_ERR__TIMED_OUT, error);
        }
        ok = fl_kafka_check(raw->err, error);
        if (ok && raw->offset < lag->ends->elems[raw->partition].offset) {
            ok = deal_with(reader, raw, error);
            lag->count--;
        }
        rd_kafka_message_destroy(raw);
    }
    return ok;
}

/* Brokers forget the offset of a group without members, after a week by default. */
static bool strike_off(const letter_reader *reader, const rd_kafka_topic_partition_list_t *ends,
                       fl_error *error) {
    fl_error cause;
    bool ok = fl_kafka_commit_offsets(reader->handle, ends, error);
    if (ok && !fl_kafka_delete_records(reader->handle, ends, &cause)) {
        reader->kafka.options.complain(
            "the letters were not deleted, and will be back when their group's offset expires",
            &cause);
    }
    return ok;
}

static bool act(const letter_reader *reader, fl_letters_action action, fl_error *error) {
    const char *topic = reader->kafka.dead_topic;
    fl_kafka_lag lag;
    bool ok = fl_kafka_lag_measure(reader->handle, topic, &lag, error) &&
              (lag.ends->cnt || fl_fail(error, "Kafka: there is no topic %s", topic)) &&
              (!lag.count || read_letters(reader, &lag, error)) &&
              (action == FL_LETTERS_LIST || strike_off(reader, lag.ends, error));
    fl_kafka_lag_free(&lag);
    return ok;
}

bool fl_kafka_dead_letters(const fl_kafka_options *options, fl_letters_action action,
                           fl_letter_visitor *visit, void *context, fl_error *error) {
    letter_reader reader = {.visit = visit, .context = context};
    fl_kafka_client client = {.kafka = &reader.kafka, .group = reader.kafka.dead_topic};
    bool ok = fl_kafka_init(&reader.kafka, options, error) &&
              (reader.handle = fl_kafka_connect(&client, error)) &&
              (action != FL_LETTERS_REPLAY ||
               (reader.producer = fl_kafka_producer_open(&reader.kafka, error))) &&
              act(&reader, action, error);
    fl_kafka_producer_close(reader.producer);
    if (reader.handle) {
        rd_kafka_destroy(reader.handle);
    }
    return ok;
}
