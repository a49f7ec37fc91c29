/* A message as the value of a Kafka record. docs/kafka.md has the format. */
#pragma once

#include "base/buffer.h"
#include "triage/queue/queue.h"

typedef struct {
    fl_message message; /* with no body, if that is in the bucket */
    uint64_t body_size;
    fl_uuid object; /* set if the body is in the bucket */
} fl_kafka_record;

void fl_put_kafka_record(fl_buffer *out, const fl_message *message, fl_uuid object);

/* The record points into `value`. */
bool fl_kafka_record_read(fl_bytes value, fl_kafka_record *record, fl_error *error);

/* Copies of an event have one key, and so meet in one partition. */
typedef struct {
    uint64_t project;
    fl_uuid id;
} fl_kafka_key;

typedef struct {
    char text[sizeof "queue/" + sizeof(fl_uuid_text)];
} fl_kafka_object_name;

fl_kafka_object_name fl_kafka_name_object(fl_uuid object);
