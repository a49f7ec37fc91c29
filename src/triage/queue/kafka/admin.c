#include "triage/queue/kafka/admin.h"

typedef struct {
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *answers;
    rd_kafka_event_t *answer;
} request;

static request prepare(rd_kafka_t *handle, rd_kafka_admin_op_t operation) {
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(handle, operation);
    rd_kafka_AdminOptions_set_request_timeout(options, 2 * FL_KAFKA_WAIT_MS, NULL, 0);
    return (request){.options = options, .answers = rd_kafka_queue_new(handle)};
}

static bool await_answer(request *sent, fl_error *error) {
    sent->answer = rd_kafka_queue_poll(sent->answers, -1);
    return !rd_kafka_event_error(sent->answer) ||
           fl_fail(error, "%s", rd_kafka_event_error_string(sent->answer));
}

static void release(request *answered) {
    rd_kafka_event_destroy(answered->answer);
    rd_kafka_queue_destroy(answered->answers);
    rd_kafka_AdminOptions_destroy(answered->options);
}

/* Only the broker's text says which of its policies a topic goes against. */
static bool check_creation(const rd_kafka_CreateTopics_result_t *answer, fl_error *error) {
    size_t count = 0;
    const rd_kafka_topic_result_t **results = rd_kafka_CreateTopics_result_topics(answer, &count);
    rd_kafka_resp_err_t code = count ? rd_kafka_topic_result_error(results[0]) : 0;
    return !code || code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS ||
           fl_fail(error, "%s", rd_kafka_topic_result_error_string(results[0]));
}

bool fl_kafka_create_topic(rd_kafka_t *handle, rd_kafka_NewTopic_t *topic, fl_error *error) {
    request creation = prepare(handle, RD_KAFKA_ADMIN_OP_CREATETOPICS);
    rd_kafka_CreateTopics(handle, &topic, 1, creation.options, creation.answers);
    bool ok = await_answer(&creation, error) &&
              check_creation(rd_kafka_event_CreateTopics_result(creation.answer), error);
    release(&creation);
    rd_kafka_NewTopic_destroy(topic);
    return ok;
}

static bool check_deletion(const rd_kafka_DeleteRecords_result_t *answer, fl_error *error) {
    return fl_kafka_check_each(RD_KAFKA_RESP_ERR_NO_ERROR,
                               rd_kafka_DeleteRecords_result_offsets(answer), error);
}

bool fl_kafka_delete_records(rd_kafka_t *handle, const rd_kafka_topic_partition_list_t *ends,
                             fl_error *error) {
    request deletion = prepare(handle, RD_KAFKA_ADMIN_OP_DELETERECORDS);
    rd_kafka_DeleteRecords_t *records = rd_kafka_DeleteRecords_new(ends);
    rd_kafka_DeleteRecords(handle, &records, 1, deletion.options, deletion.answers);
    bool ok = await_answer(&deletion, error) &&
              check_deletion(rd_kafka_event_DeleteRecords_result(deletion.answer), error);
    release(&deletion);
    rd_kafka_DeleteRecords_destroy(records);
    return ok;
}
