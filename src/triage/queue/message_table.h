/* The SQLite queue's table. Messages are numbered from 1 in order of arrival. */
#pragma once

#include "triage/queue/queue.h"
#include "triage/sql/sql.h"

/* The `count` messages with numbers from `first` to `last`. */
typedef struct {
    uint64_t first, last;
    uint64_t count, bytes;
    bool is_suspect; /* one message, whose processing once began and never ended */
} fl_message_span;

fl_database *fl_message_table_open(const char *path, fl_message_span *contents, fl_error *error);

void fl_message_table_insert(fl_sql *sql, uint64_t number, const fl_message *message);
void fl_message_table_delete(fl_sql *sql, fl_message_span span);

/* Reads a batch's worth of the oldest messages from `first` to `last`. A suspect comes alone. */
bool fl_message_table_read(fl_database *database, fl_message_span *span, fl_arena *arena,
                           fl_message_batch *batch, fl_error *error);

/* These two do their best: a full disk must not keep messages from being processed. */
void fl_message_table_mark_begun(fl_database *database, fl_message_span span);
void fl_message_table_unmark(fl_database *database, fl_message_span span);
