/* The tables. Any row may be there several times, so readers keep to these rules:
 *
 * - In `counts`, `events` and `attachments`, only the greatest `version` of each id stands. FINAL
 *   leaves that one whatever was merged, unless a PREWHERE tests what a revision can change.
 * - A row whose `group_id` is 0 could not be processed, and is in no count.
 * - Rows of `events` and `attachments` are evicted unless FL_CLICKHOUSE_IS_KEPT holds.
 * - `sessions` is grouped by id. The row with the greatest `version` came first, and gives the
 *   start, weight, release and environment. The user is that of the first row that has one, and
 *   it has crashed if any row says so. */
#pragma once

#include "base/buffer.h"

enum { FL_CLICKHOUSE_SCHEMA_VERSION = 1 };

#define FL_CLICKHOUSE_IS_KEPT "received_ms >= (SELECT max(before_ms) FROM evictions)"

/* The spans of `received_ms` that make a partition: of kept things, and of counts. */
#define FL_CLICKHOUSE_DAY_MS 86400000
#define FL_CLICKHOUSE_WEEK_MS 604800000

typedef struct {
    const char *database;
    const char *cluster; /* empty for tables that are not replicated */
    bool is_current;     /* else it keeps to what version 18 has */
} fl_clickhouse_layout;

/* Appends one of the statements that make the schema. False after the last. */
bool fl_clickhouse_put_schema_step(fl_buffer *sql, const fl_clickhouse_layout *layout, size_t step);
