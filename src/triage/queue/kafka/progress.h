/* How far one consumer has come in its partitions, kept in the group's committed offsets.
 *
 * Those also find a message that ends the process. A partition's first batch, and each suspect one,
 * is committed as *begun* before it is processed. If that note is still there for the next owner,
 * the batch is suspect, and its attempts are counted. */
#pragma once

#include "base/vec.h"
#include "triage/queue/kafka/client.h"

typedef struct {
    int32_t number;
    int64_t next;        /* the first offset that is not stored */
    int64_t suspect_end; /* the offsets before it have had `attempts` */
    int64_t begun_end;   /* 0 unless a batch is noted as begun */
    unsigned attempts;
    bool has_stored, is_uncommitted;
} fl_kafka_partition;

typedef struct {
    fl_kafka *kafka;
    rd_kafka_t *handle;
    FL_VEC(fl_kafka_partition) partitions;
} fl_kafka_progress;

void fl_kafka_progress_load(fl_kafka_progress *progress,
                            const rd_kafka_topic_partition_list_t *assigned);
void fl_kafka_progress_forget(fl_kafka_progress *progress);

/* How often processing the record has begun and never ended. */
unsigned fl_kafka_attempts(const fl_kafka_progress *progress, const rd_kafka_message_t *record);

/* For each record of a batch, in order. */
void fl_kafka_begin(fl_kafka_progress *progress, const rd_kafka_message_t *record);
void fl_kafka_end(fl_kafka_progress *progress, const rd_kafka_message_t *record, bool is_stored);

/* What fails to be committed is sent again by the next call. */
bool fl_kafka_commit(fl_kafka_progress *progress);
