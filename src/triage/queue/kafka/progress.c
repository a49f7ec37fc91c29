#include "triage/queue/kafka/progress.h"

#include "triage/queue/kafka/offsets.h"

#include <inttypes.h>
#include <stdio.h>

#define NOTE_START "v1 attempts="
#define NOTE_MIDDLE " before="

enum { MAX_NOTE_SIZE = 64 };

static void read_note(fl_kafka_partition *partition, fl_str note) {
    uint64_t attempts = 0;
    uint64_t end = 0;
    if (fl_str_eat(&note, NOTE_START) && fl_str_eat_decimal(&note, &attempts) &&
        fl_str_eat(&note, NOTE_MIDDLE) && fl_str_eat_decimal(&note, &end)) {
        partition->attempts = (unsigned)attempts;
        partition->suspect_end = (int64_t)end;
    }
}

static void write_note(const fl_kafka_partition *partition, rd_kafka_topic_partition_t *entry) {
    unsigned attempts = partition->next < partition->suspect_end ? partition->attempts : 0;
    attempts += partition->begun_end != 0;
    if (attempts) {
        int64_t end = partition->begun_end ? partition->begun_end : partition->suspect_end;
        entry->metadata = rd_kafka_mem_malloc(NULL, MAX_NOTE_SIZE);
        entry->metadata_size = (size_t)snprintf(
            entry->metadata, MAX_NOTE_SIZE, NOTE_START "%u" NOTE_MIDDLE "%" PRId64, attempts, end);
    }
}

/* If the notes cannot be had, attempts are counted anew. */
void fl_kafka_progress_load(fl_kafka_progress *progress,
                            const rd_kafka_topic_partition_list_t *assigned) {
    rd_kafka_topic_partition_list_t *committed = rd_kafka_topic_partition_list_copy(assigned);
    if (committed->cnt) {
        rd_kafka_committed(progress->handle, committed, FL_KAFKA_WAIT_MS);
    }
    for (int i = 0; i < committed->cnt; i++) {
        const rd_kafka_topic_partition_t *entry = &committed->elems[i];
        fl_kafka_partition partition = {.number = entry->partition};
        read_note(&partition, (fl_str){entry->metadata, entry->metadata_size});
        if (!fl_vec_push(&progress->partitions, partition)) {
            fl_kafka_complain(progress->kafka, "out of memory");
        }
    }
    rd_kafka_topic_partition_list_destroy(committed);
}

void fl_kafka_progress_forget(fl_kafka_progress *progress) {
    fl_vec_free(&progress->partitions);
}

static fl_kafka_partition *partition_of(const fl_kafka_progress *progress,
                                        const rd_kafka_message_t *record) {
    for (size_t i = 0; i < progress->partitions.count; i++) {
        if (progress->partitions.items[i].number == record->partition) {
            return &progress->partitions.items[i];
        }
    }
    return NULL;
}

unsigned fl_kafka_attempts(const fl_kafka_progress *progress, const rd_kafka_message_t *record) {
    const fl_kafka_partition *partition = partition_of(progress, record);
    return partition && record->offset < partition->suspect_end ? partition->attempts : 0;
}

void fl_kafka_begin(fl_kafka_progress *progress, const rd_kafka_message_t *record) {
    fl_kafka_partition *partition = partition_of(progress, record);
    if (partition && (!partition->has_stored || record->offset < partition->suspect_end)) {
        partition->next = partition->begun_end ? partition->next : record->offset;
        partition->begun_end = record->offset + 1;
        partition->is_uncommitted = true;
    }
}

void fl_kafka_end(fl_kafka_progress *progress, const rd_kafka_message_t *record, bool is_stored) {
    fl_kafka_partition *partition = partition_of(progress, record);
    if (partition) {
        partition->is_uncommitted |= is_stored || partition->begun_end;
        partition->begun_end = 0;
        partition->next = is_stored ? record->offset + 1 : partition->next;
        partition->has_stored |= is_stored;
    }
}

bool fl_kafka_commit(fl_kafka_progress *progress) {
    rd_kafka_topic_partition_list_t *offsets = rd_kafka_topic_partition_list_new(0);
    for (size_t i = 0; i < progress->partitions.count; i++) {
        const fl_kafka_partition *partition = &progress->partitions.items[i];
        if (partition->is_uncommitted) {
            rd_kafka_topic_partition_t *entry = rd_kafka_topic_partition_list_add(
                offsets, progress->kafka->options.topic, partition->number);
            entry->offset = partition->next;
            write_note(partition, entry);
        }
    }
    bool ok = !offsets->cnt || fl_kafka_commit_offsets(progress->handle, offsets, NULL);
    for (size_t i = 0; ok && i < progress->partitions.count; i++) {
        progress->partitions.items[i].is_uncommitted = false;
    }
    rd_kafka_topic_partition_list_destroy(offsets);
    return ok;
}
