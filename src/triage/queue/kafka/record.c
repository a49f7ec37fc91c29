#include "triage/queue/kafka/record.h"

#include "base/cursor.h"

#include <stdio.h>

#define MAGIC "FLQ"

enum { VERSION = 1 };

void fl_put_kafka_record(fl_buffer *out, const fl_message *message, fl_uuid object) {
    bool is_in_bucket = fl_uuid_is_set(object);
    fl_put(out, MAGIC);
    fl_put_char(out, VERSION);
    fl_put_char(out, (char)message->kind);
    fl_put_char(out, (char)is_in_bucket);
    fl_put_raw(out, message->id.bytes, sizeof message->id.bytes);
    fl_put_uleb(out, message->project);
    fl_put_uleb(out, message->received_ms);
    fl_put_uleb(out, message->name.len);
    fl_put_str(out, message->name);
    fl_put_uleb(out, message->body.len);
    if (is_in_bucket) {
        fl_put_raw(out, object.bytes, sizeof object.bytes);
    } else {
        fl_put_str(out, fl_bytes_as_str(message->body));
    }
}

bool fl_kafka_record_read(fl_bytes value, fl_kafka_record *record, fl_error *error) {
    *record = (fl_kafka_record){0};
    fl_cursor cursor = fl_cursor_of(value);
    if (!fl_str_is(fl_bytes_as_str(fl_read_bytes(&cursor, strlen(MAGIC))), MAGIC)) {
        return fl_fail(error, "it is not a message of Faultline's");
    }
    unsigned version = fl_read_u8(&cursor);
    if (version != VERSION) {
        return fl_fail(error, "its format is version %u, and this program reads %d", version,
                       VERSION);
    }
    fl_message *message = &record->message;
    unsigned kind = fl_read_u8(&cursor);
    bool is_in_bucket = fl_read_u8(&cursor);
    fl_read_into(&cursor, message->id.bytes, sizeof message->id.bytes);
    message->project = fl_read_uleb(&cursor);
    message->received_ms = fl_read_uleb(&cursor);
    message->name = fl_bytes_as_str(fl_read_bytes(&cursor, fl_read_uleb(&cursor)));
    record->body_size = fl_read_uleb(&cursor);
    if (is_in_bucket) {
        fl_read_into(&cursor, record->object.bytes, sizeof record->object.bytes);
    } else {
        message->body = fl_read_bytes(&cursor, record->body_size);
    }
    /* A number that a store cannot hold would fail its whole batch, again and again. */
    if (cursor.failed || fl_cursor_left(&cursor) || kind < FL_MESSAGE_ENVELOPE ||
        kind > FL_MESSAGE_EVENT || message->project > INT64_MAX ||
        message->received_ms / 1000 > UINT32_MAX) {
        *record = (fl_kafka_record){0};
        return fl_fail(error, "it is damaged");
    }
    message->kind = (fl_message_kind)kind;
    return true;
}

fl_kafka_object_name fl_kafka_name_object(fl_uuid object) {
    fl_kafka_object_name name;
    snprintf(name.text, sizeof name.text, "queue/%s", fl_uuid_format(object, FL_UUID_PLAIN).text);
    return name;
}
