#include "triage/queue/kafka/offsets.h"

bool fl_kafka_find_topic(rd_kafka_t *handle, const char *topic, fl_kafka_topic_size *size,
                         fl_error *error) {
    *size = (fl_kafka_topic_size){0};
    rd_kafka_topic_t *named = rd_kafka_topic_new(handle, topic, NULL);
    if (!named) {
        return fl_kafka_check(rd_kafka_last_error(), error);
    }
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_resp_err_t code = rd_kafka_metadata(handle, false, named, &metadata, FL_KAFKA_WAIT_MS);
    rd_kafka_topic_destroy(named);
    if (!code) {
        size->brokers = metadata->broker_cnt;
        size->partitions = metadata->topic_cnt ? metadata->topics[0].partition_cnt : 0;
        code = metadata->topic_cnt ? metadata->topics[0].err : code;
        rd_kafka_metadata_destroy(metadata);
    }
    return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || fl_kafka_check(code, error);
}

static rd_kafka_topic_partition_list_t *list_partitions(const char *topic, int count,
                                                        int64_t offset) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
    for (int i = 0; i < count; i++) {
        rd_kafka_topic_partition_list_add(list, topic, i)->offset = offset;
    }
    return list;
}

/* The protocol takes "beginning" and "end" as times, and so one request serves all partitions. */
static bool resolve(rd_kafka_t *handle, rd_kafka_topic_partition_list_t *list, fl_error *error) {
    return fl_kafka_check_each(rd_kafka_offsets_for_times(handle, list, FL_KAFKA_WAIT_MS), list,
                               error);
}

/* Why a group has no coordinator, such as a missing right, is told only to whoever polls. */
static bool read_committed(rd_kafka_t *handle, rd_kafka_topic_partition_list_t *list,
                           fl_error *error) {
    bool ok = fl_kafka_check_each(rd_kafka_committed(handle, list, FL_KAFKA_WAIT_MS), list, error);
    rd_kafka_message_t *cause = ok ? NULL : rd_kafka_consumer_poll(handle, 0);
    if (cause) {
        fl_kafka_check(cause->err, error);
        rd_kafka_message_destroy(cause);
    }
    return ok;
}

/* An offset past the end is of a log that has since lost records. The group starts that anew. */
static void count_from(fl_kafka_lag *lag, const rd_kafka_topic_partition_list_t *committed) {
    for (int i = 0; i < committed->cnt; i++) {
        int64_t *start = &lag->starts->elems[i].offset;
        int64_t end = lag->ends->elems[i].offset;
        int64_t done = committed->elems[i].offset;
        if (done >= *start) {
            *start = done <= end ? done : *start;
        } else if (done >= 0) {
            lag->expired += (uint64_t)(*start - done);
        }
        lag->count += end > *start ? (uint64_t)(end - *start) : 0;
    }
}

bool fl_kafka_lag_measure(rd_kafka_t *handle, const char *topic, fl_kafka_lag *lag,
                          fl_error *error) {
    fl_kafka_topic_size size;
    bool ok = fl_kafka_find_topic(handle, topic, &size, error);
    *lag =
        (fl_kafka_lag){.starts = list_partitions(topic, size.partitions, RD_KAFKA_OFFSET_BEGINNING),
                       .ends = list_partitions(topic, size.partitions, RD_KAFKA_OFFSET_END)};
    if (!ok || !size.partitions) {
        return ok;
    }
    rd_kafka_topic_partition_list_t *committed =
        list_partitions(topic, size.partitions, RD_KAFKA_OFFSET_INVALID);
    /* All three only grow, so in this order none seems to have overtaken the next. */
    ok = resolve(handle, lag->starts, error) && read_committed(handle, committed, error) &&
         resolve(handle, lag->ends, error);
    if (ok) {
        count_from(lag, committed);
    }
    rd_kafka_topic_partition_list_destroy(committed);
    return ok;
}

void fl_kafka_lag_free(fl_kafka_lag *lag) {
    rd_kafka_topic_partition_list_destroy(lag->starts);
    rd_kafka_topic_partition_list_destroy(lag->ends);
}

/* librdkafka's own way of waiting for a commit has no time limit. */
bool fl_kafka_commit_offsets(rd_kafka_t *handle, const rd_kafka_topic_partition_list_t *offsets,
                             fl_error *error) {
    rd_kafka_queue_t *answers = rd_kafka_queue_new(handle);
    bool ok = fl_kafka_check(rd_kafka_commit_queue(handle, offsets, answers, NULL, NULL), error);
    rd_kafka_event_t *answer = ok ? rd_kafka_queue_poll(answers, FL_KAFKA_WAIT_MS) : NULL;
    if (answer) {
        ok = fl_kafka_check_each(rd_kafka_event_error(answer),
                                 rd_kafka_event_topic_partition_list(answer), error);
        rd_kafka_event_destroy(answer);
    } else if (ok) {
        ok = fl_kafka_check(RD_KAFKA_RESP_ERR__TIMED_OUT, error);
    }
    rd_kafka_queue_destroy(answers);
    return ok;
}
