#include "triage/queue/kafka/consumer.h"

#include "base/clock.h"
#include "io/s3/bucket.h"
#include "triage/queue/kafka/progress.h"
#include "triage/queue/kafka/record.h"

#include <inttypes.h>

enum { MAX_BATCH_COUNT = 2048, MAX_BATCH_BYTES = 16 << 20, LULL_MS = 3, MAX_GATHERING_MS = 100 };

/* ClickHouse's cost is mostly for each insert, and it refuses them when they outrun its merges. So
 * after a burst, batches that are not full keep to a pace, which a storm slows until they fill. */
enum { PACE_MS = 500, STORM_PACE_MS = 2000, STORM_COUNT = 128, BURST_MS = 32 * PACE_MS };

/* By failed attempts, so that a suspect batch narrows down to one message. After the last, that is
 * a dead letter. */
static const size_t batch_limits[] = {MAX_BATCH_COUNT, 32, 1, 1};

typedef struct {
    rd_kafka_message_t *raw;
    fl_kafka_record record; /* zeroed if it is unreadable */
    fl_buffer fetched;      /* the body, from the bucket */
    bool is_dead;
    bool is_failure; /* it is dead, and the store is to say so */
} held_record;

struct fl_kafka_consumer {
    fl_kafka_client client;
    fl_kafka_progress progress;
    fl_kafka_producer *producer;
    pthread_mutex_t *suspect_lock;
    /* What is read and not yet stored. The batch that is out is at its front. */
    held_record held[MAX_BATCH_COUNT];
    size_t held_count, batch_count;
    uint64_t held_bytes;
    uint64_t due_ms; /* before which the next batch goes on gathering */
    bool is_batch_suspect;
};

static fl_bytes value_of(const held_record *held) {
    return (fl_bytes){held->raw->payload, held->raw->len};
}

static uint64_t weight_of(const held_record *held) {
    return fl_min(fl_max(held->raw->len, held->record.body_size), MAX_BATCH_BYTES);
}

static void hold(fl_kafka_consumer *consumer, rd_kafka_message_t *raw) {
    held_record *held = &consumer->held[consumer->held_count++];
    *held = (held_record){.raw = raw};
    fl_kafka_record_read(value_of(held), &held->record, NULL);
    consumer->held_bytes += weight_of(held);
}

static void let_go(fl_kafka_consumer *consumer, size_t count) {
    for (size_t i = 0; i < count; i++) {
        consumer->held_bytes -= weight_of(&consumer->held[i]);
        rd_kafka_message_destroy(consumer->held[i].raw);
        fl_buffer_free(&consumer->held[i].fetched);
    }
    consumer->held_count -= count;
    memmove(consumer->held, consumer->held + count, consumer->held_count * sizeof(held_record));
}

/* All partitions are revoked at once, and their next owners start from what is committed. */
static void rebalance(void *context, bool is_assigned, rd_kafka_topic_partition_list_t *assigned) {
    fl_kafka_consumer *consumer = context;
    fl_kafka_commit(&consumer->progress);
    fl_kafka_progress_forget(&consumer->progress);
    let_go(consumer, consumer->held_count);
    if (is_assigned) {
        fl_kafka_progress_load(&consumer->progress, assigned);
    }
}

static bool is_full(const fl_kafka_consumer *consumer) {
    return consumer->held_count == MAX_BATCH_COUNT || consumer->held_bytes >= MAX_BATCH_BYTES;
}

static void keep_pace(fl_kafka_consumer *consumer) {
    uint64_t now = fl_now_ms();
    uint64_t earliest = now - fl_min(now, BURST_MS);
    uint64_t pace = consumer->batch_count < STORM_COUNT ? PACE_MS : STORM_PACE_MS;
    consumer->due_ms = fl_min(fl_max(consumer->due_ms, earliest), now) + pace;
}

static void gather(fl_kafka_consumer *consumer, unsigned wait_ms) {
    uint64_t now = fl_now_ms();
    uint64_t due = consumer->held_count ? now : fl_max(now, consumer->due_ms);
    uint64_t deadline = fl_max(due, now + wait_ms + MAX_GATHERING_MS);
    for (; !is_full(consumer) && now < deadline; now = fl_now_ms()) {
        uint64_t lull_ms = fl_min(fl_max(due, now + LULL_MS) - now, PACE_MS);
        uint64_t timeout = consumer->held_count ? lull_ms : wait_ms;
        rd_kafka_message_t *raw = rd_kafka_consumer_poll(consumer->progress.handle, (int)timeout);
        if (!raw) {
            return;
        }
        if (raw->err) {
            fl_kafka_complain(consumer->client.kafka, rd_kafka_message_errstr(raw));
            rd_kafka_message_destroy(raw);
        } else {
            hold(consumer, raw);
        }
    }
}

static size_t measure_batch(const fl_kafka_consumer *consumer, unsigned attempts) {
    size_t limit = attempts < FL_COUNT(batch_limits) ? batch_limits[attempts] : 1;
    size_t count = 1;
    while (count < fl_min(limit, consumer->held_count) &&
           fl_kafka_attempts(&consumer->progress, consumer->held[count].raw) == attempts) {
        count++;
    }
    return count;
}

/* A note that fails to be committed only leaves this attempt uncounted. */
static void begin_batch(fl_kafka_consumer *consumer, unsigned attempts) {
    consumer->batch_count = measure_batch(consumer, attempts);
    consumer->is_batch_suspect = attempts;
    if (consumer->is_batch_suspect) {
        pthread_mutex_lock(consumer->suspect_lock);
    }
    for (size_t i = 0; i < consumer->batch_count; i++) {
        fl_kafka_begin(&consumer->progress, consumer->held[i].raw);
    }
    fl_kafka_commit(&consumer->progress);
}

static bool bury(fl_kafka_consumer *consumer, held_record *held, const fl_error *reason,
                 fl_error *error) {
    const fl_kafka *kafka = consumer->client.kafka;
    held->is_dead =
        fl_kafka_forward(consumer->producer, held->raw, kafka->dead_topic, reason->message, error);
    if (held->is_dead) {
        fl_error told;
        fl_error_set(&told, "partition %" PRId32 ", offset %" PRId64 ": %s", held->raw->partition,
                     held->raw->offset, reason->message);
        kafka->options.complain("a message went to the dead-letter topic", &told);
    }
    return held->is_dead;
}

static bool fetch_body(fl_kafka_consumer *consumer, held_record *held, fl_error *error) {
    fl_bucket *bucket = consumer->client.kafka->options.bucket;
    if (!bucket) {
        return fl_fail(error, "a message's body is in a bucket, and s3.bucket is not set");
    }
    fl_error cause;
    fl_kafka_record *record = &held->record;
    switch (fl_bucket_get(bucket, fl_kafka_name_object(record->object).text, UINT32_MAX,
                          &held->fetched, &cause)) {
    case FL_OBJECT_FOUND:
        record->message.body = fl_str_as_bytes(fl_buffer_str(&held->fetched));
        return true;
    case FL_OBJECT_MISSING:
        return bury(consumer, held, &cause, error);
    default:
        fl_buffer_free(&held->fetched);
        return fl_fail(error, "%s", cause.message);
    }
}

/* The failure gets an id of its own, or a replay would be taken for a copy of it. */
static void turn_into_failure(held_record *held, unsigned attempts) {
    fl_message *message = &held->record.message;
    for (size_t i = 0; i < sizeof message->id.bytes; i++) {
        message->id.bytes[i] ^= UINT8_MAX;
    }
    message->failed_attempts = attempts;
    held->is_failure = true;
}

static bool make_whole(fl_kafka_consumer *consumer, held_record *held, fl_error *error) {
    fl_error reason;
    if (held->is_dead || held->fetched.len) {
        return true;
    }
    if (!fl_kafka_record_read(value_of(held), &held->record, &reason)) {
        return bury(consumer, held, &reason, error);
    }
    return !fl_uuid_is_set(held->record.object) || fetch_body(consumer, held, error);
}

/* Leaves the record whole, or dead. */
static bool prepare(fl_kafka_consumer *consumer, held_record *held, unsigned attempts,
                    fl_error *error) {
    /* Even fetching it, or storing it as a failure, may be what ends the worker. */
    bool is_usable = attempts <= FL_COUNT(batch_limits);
    if (is_usable && !make_whole(consumer, held, error)) {
        return false;
    }
    if (held->is_dead || attempts < FL_COUNT(batch_limits)) {
        return true;
    }
    fl_error reason;
    fl_error_set(&reason, "a worker ended %u times while it was processing this", attempts);
    bool ok = bury(consumer, held, &reason, error);
    if (ok && is_usable) {
        turn_into_failure(held, attempts);
    }
    return ok;
}

bool fl_kafka_take(fl_kafka_consumer *consumer, unsigned wait_ms, fl_arena *arena,
                   fl_message_batch *batch, fl_error *error) {
    gather(consumer, wait_ms);
    if (!consumer->held_count) {
        fl_kafka_commit(&consumer->progress);
        return true;
    }
    unsigned attempts = fl_kafka_attempts(&consumer->progress, consumer->held[0].raw);
    begin_batch(consumer, attempts);
    keep_pace(consumer);
    fl_message *messages = fl_arena_alloc(arena, consumer->batch_count, sizeof *messages);
    bool ok = messages || fl_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; ok && i < consumer->batch_count; i++) {
        held_record *held = &consumer->held[i];
        ok = prepare(consumer, held, attempts, error);
        if (ok && (!held->is_dead || held->is_failure)) {
            messages[count++] = held->record.message;
        }
    }
    if (ok && count) {
        *batch = (fl_message_batch){.messages = messages, .count = count, .claim = consumer};
    } else {
        fl_kafka_finish(consumer, ok);
    }
    return ok;
}

static void delete_objects(const fl_kafka_consumer *consumer) {
    const fl_kafka_options *options = &consumer->client.kafka->options;
    for (size_t i = 0; i < consumer->batch_count; i++) {
        const held_record *held = &consumer->held[i];
        fl_error error;
        if (held->fetched.len && !held->is_dead &&
            !fl_bucket_delete(options->bucket, fl_kafka_name_object(held->record.object).text,
                              &error)) {
            options->complain("a stored message's body stays in the bucket", &error);
            return;
        }
    }
}

void fl_kafka_finish(fl_kafka_consumer *consumer, bool is_stored) {
    for (size_t i = 0; i < consumer->batch_count; i++) {
        fl_kafka_end(&consumer->progress, consumer->held[i].raw, is_stored);
    }
    bool is_committed = fl_kafka_commit(&consumer->progress);
    if (consumer->is_batch_suspect) {
        pthread_mutex_unlock(consumer->suspect_lock);
    }
    /* Without the commit the batch may come again, and would need its bodies. */
    if (is_stored && is_committed) {
        delete_objects(consumer);
    }
    let_go(consumer, is_stored ? consumer->batch_count : 0);
}

static bool subscribe(rd_kafka_t *handle, const char *topic, fl_error *error) {
    rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, topic, RD_KAFKA_PARTITION_UA);
    bool ok = fl_kafka_check(rd_kafka_poll_set_consumer(handle), error) &&
              fl_kafka_check(rd_kafka_subscribe(handle, topics), error);
    rd_kafka_topic_partition_list_destroy(topics);
    return ok;
}

fl_kafka_consumer *fl_kafka_consumer_open(fl_kafka *kafka, fl_kafka_producer *producer,
                                          pthread_mutex_t *suspect_lock, fl_error *error) {
    fl_kafka_consumer *consumer = calloc(1, sizeof *consumer);
    if (!consumer) {
        fl_fail_memory(error);
        return NULL;
    }
    consumer->client = (fl_kafka_client){.kafka = kafka,
                                         .group = kafka->options.group,
                                         .on_rebalance = rebalance,
                                         .context = consumer};
    consumer->producer = producer;
    consumer->suspect_lock = suspect_lock;
    rd_kafka_t *handle = fl_kafka_connect(&consumer->client, error);
    consumer->progress = (fl_kafka_progress){.kafka = kafka, .handle = handle};
    if (handle && subscribe(handle, kafka->options.topic, error)) {
        return consumer;
    }
    fl_kafka_consumer_close(consumer);
    return NULL;
}

void fl_kafka_consumer_close(fl_kafka_consumer *consumer) {
    rd_kafka_t *handle = consumer->progress.handle;
    if (handle) {
        let_go(consumer, consumer->held_count);
        rd_kafka_consumer_close(handle);
        rd_kafka_destroy(handle);
    }
    fl_kafka_progress_forget(&consumer->progress);
    free(consumer);
}
