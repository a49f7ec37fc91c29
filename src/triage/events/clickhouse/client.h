/* Statements for ClickHouse, over HTTP. Thread-safe. */
#pragma once

#include "base/cursor.h"
#include "triage/events/clickhouse_events.h"

typedef struct fl_clickhouse fl_clickhouse;

fl_clickhouse *fl_clickhouse_open(const fl_clickhouse_options *options, fl_error *error);
void fl_clickhouse_close(fl_clickhouse *client);

/* A quick question. If it times out, all other statements fail until a later one does not. */
bool fl_clickhouse_probe(fl_clickhouse *client, fl_error *error);

/* Each of these frees `sql` or `rows`, and fails if that has. The first makes the schema. */
bool fl_clickhouse_run(fl_clickhouse *client, fl_buffer *sql, fl_error *error);
/* Gives the answer as RowBinary, in the arena. It is empty on failure. */
bool fl_clickhouse_select(fl_clickhouse *client, fl_buffer *sql, fl_arena *arena, fl_cursor *rows,
                          fl_error *error);
/* For an answer of one row of `count` UInt64 values. They are 0 when there is no row. */
bool fl_clickhouse_select_numbers(fl_clickhouse *client, fl_buffer *sql, uint64_t *numbers,
                                  size_t count, fl_error *error);
/* `rows` is RowBinary with all the table's columns, or empty. */
bool fl_clickhouse_insert(fl_clickhouse *client, const char *table, fl_buffer *rows,
                          fl_error *error);

/* Ends a query in which a row's copies share its partition, which makes FINAL far quicker. */
void fl_clickhouse_put_separate_partitions(fl_buffer *sql, fl_clickhouse *client);

/* Literals, in which any bytes stay text. An id's can be compared with a FixedString(16). */
void fl_clickhouse_put_text(fl_buffer *sql, fl_str text);
void fl_clickhouse_put_id(fl_buffer *sql, fl_uuid id);

/* A String, which stays in the answer and has no NUL after it. An array is likewise its length, by
 * fl_read_uleb, and then its items. */
static inline fl_str fl_clickhouse_read_text(fl_cursor *rows) {
    return fl_bytes_as_str(fl_read_bytes(rows, fl_read_uleb(rows)));
}

static inline fl_uuid fl_clickhouse_read_id(fl_cursor *rows) {
    fl_uuid id = {{0}};
    fl_read_into(rows, id.bytes, sizeof id.bytes);
    return id;
}

/* To call after reading an answer. */
static inline bool fl_clickhouse_was_whole(const fl_cursor *rows, fl_error *error) {
    return !rows->failed || fl_fail(error, "ClickHouse: an answer is cut short");
}
