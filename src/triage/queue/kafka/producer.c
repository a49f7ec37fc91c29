#include "triage/queue/kafka/producer.h"

#include "io/threads.h"
#include "triage/queue/kafka/record.h"

enum { POLL_MS = 200 };

typedef struct {
    rd_kafka_t *handle;
    rd_kafka_topic_t *topic; /* named early, or the first record would wait a second for it */
} connection;

struct fl_kafka_producer {
    fl_kafka_client client;
    pthread_mutex_t lock; /* for using `current` on any thread but the poller, which replaces it */
    connection current;
    fl_threads poller;
    atomic_bool is_closing;
};

typedef struct {
    fl_message_receipt *receipt;
    void *context;
} addressee;

typedef struct {
    const char *topic;
    fl_bytes key, value;
    const char *reason;
} outgoing;

static void tell(addressee told, rd_kafka_resp_err_t code) {
    fl_error error;
    told.receipt(told.context, fl_kafka_check(code, &error) ? NULL : &error);
}

static void take_delivery(rd_kafka_t *handle, const rd_kafka_message_t *record, void *opaque) {
    (void)handle;
    (void)opaque;
    addressee *waiting = record->_private;
    tell(*waiting, record->err);
    free(waiting);
}

static void send_record(fl_kafka_producer *producer, outgoing record, addressee to) {
    addressee *waiting = malloc(sizeof *waiting);
    if (!waiting) {
        tell(to, RD_KAFKA_RESP_ERR__CRIT_SYS_RESOURCE);
        return;
    }
    *waiting = to;
    rd_kafka_vu_t fields[] = {
        {RD_KAFKA_VTYPE_TOPIC, .u.cstr = record.topic},
        {RD_KAFKA_VTYPE_KEY, .u.mem = {(void *)record.key.ptr, record.key.len}},
        {RD_KAFKA_VTYPE_VALUE, .u.mem = {(void *)record.value.ptr, record.value.len}},
        {RD_KAFKA_VTYPE_MSGFLAGS, .u.i = RD_KAFKA_MSG_F_COPY},
        {RD_KAFKA_VTYPE_OPAQUE, .u.ptr = waiting},
        {RD_KAFKA_VTYPE_HEADER, .u.header = {FL_KAFKA_REASON_HEADER, record.reason, -1}}};
    pthread_mutex_lock(&producer->lock);
    rd_kafka_error_t *refusal =
        rd_kafka_produceva(producer->current.handle, fields, FL_COUNT(fields) - !record.reason);
    pthread_mutex_unlock(&producer->lock);
    if (refusal) {
        free(waiting);
        tell(to, rd_kafka_error_code(refusal));
        rd_kafka_error_destroy(refusal);
    }
} /* NOLINT(clang-analyzer-unix.Malloc): take_delivery frees it */

void fl_kafka_produce(fl_kafka_producer *producer, const fl_message *message, fl_uuid object,
                      fl_message_receipt *receipt, void *context) {
    addressee to = {receipt, context};
    fl_kafka_key key = {message->project, message->id};
    fl_buffer value = {0};
    fl_put_kafka_record(&value, message, object);
    if (value.failed) {
        tell(to, RD_KAFKA_RESP_ERR__CRIT_SYS_RESOURCE);
    } else {
        send_record(producer,
                    (outgoing){.topic = producer->client.kafka->options.topic,
                               .key = {(const uint8_t *)&key, sizeof key},
                               .value = fl_str_as_bytes(fl_buffer_str(&value))},
                    to);
    }
    fl_buffer_free(&value);
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t wakes;
    bool has_come, is_written;
    fl_error *error;
} awaited_receipt;

static void take_awaited(void *context, const fl_error *error) {
    awaited_receipt *awaited = context;
    pthread_mutex_lock(&awaited->lock);
    awaited->is_written = !error || fl_fail(awaited->error, "%s", error->message);
    awaited->has_come = true;
    pthread_cond_signal(&awaited->wakes);
    pthread_mutex_unlock(&awaited->lock);
}

bool fl_kafka_forward(fl_kafka_producer *producer, const rd_kafka_message_t *record,
                      const char *topic, const char *reason, fl_error *error) {
    awaited_receipt awaited = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .error = error};
    outgoing copy = {topic, {record->key, record->key_len}, {record->payload, record->len}, reason};
    send_record(producer, copy, (addressee){take_awaited, &awaited});
    pthread_mutex_lock(&awaited.lock);
    while (!awaited.has_come) {
        pthread_cond_wait(&awaited.wakes, &awaited.lock);
    }
    pthread_mutex_unlock(&awaited.lock);
    return awaited.is_written || fl_fail_in(error, topic);
}

static bool connect_to_brokers(fl_kafka_client *client, connection *made, fl_error *error) {
    rd_kafka_t *handle = fl_kafka_connect(client, error);
    *made = (connection){
        handle, handle ? rd_kafka_topic_new(handle, client->kafka->options.topic, NULL) : NULL};
    return handle;
}

/* Fails whatever is still unconfirmed. */
static void disconnect(connection old) {
    rd_kafka_purge(old.handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_flush(old.handle, -1);
    if (old.topic) {
        rd_kafka_topic_destroy(old.topic);
    }
    rd_kafka_destroy(old.handle);
}

/* An idempotent producer gives up for good when it and a broker disagree on what was written. */
static void reconnect(fl_kafka_producer *producer) {
    connection failed = producer->current;
    connection fresh;
    if (connect_to_brokers(&producer->client, &fresh, NULL)) {
        pthread_mutex_lock(&producer->lock);
        producer->current = fresh;
        pthread_mutex_unlock(&producer->lock);
        disconnect(failed);
    }
}

static void *give_receipts(void *context) {
    fl_kafka_producer *producer = context;
    while (!producer->is_closing) {
        rd_kafka_poll(producer->current.handle, POLL_MS);
        if (rd_kafka_fatal_error(producer->current.handle, NULL, 0)) {
            reconnect(producer);
        }
    }
    return NULL;
}

fl_kafka_producer *fl_kafka_producer_open(fl_kafka *kafka, fl_error *error) {
    fl_kafka_producer *producer = malloc(sizeof *producer);
    if (!producer) {
        fl_fail_memory(error);
        return NULL;
    }
    *producer = (fl_kafka_producer){.client = {.kafka = kafka, .on_delivery = take_delivery},
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    if (connect_to_brokers(&producer->client, &producer->current, error) &&
        fl_threads_start(&producer->poller, 1, give_receipts, producer, error)) {
        return producer;
    }
    fl_kafka_producer_close(producer);
    return NULL;
}

void fl_kafka_producer_close(fl_kafka_producer *producer) {
    if (producer && producer->current.handle) {
        producer->is_closing = true;
        pthread_mutex_lock(&producer->lock);
        rd_kafka_yield(producer->current.handle);
        pthread_mutex_unlock(&producer->lock);
        fl_threads_join(&producer->poller);
        rd_kafka_flush(producer->current.handle, FL_KAFKA_WAIT_MS);
        disconnect(producer->current);
    }
    free(producer);
}
