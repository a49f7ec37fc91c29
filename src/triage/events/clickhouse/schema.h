/* The tables. Any row may be there several times, so readers keep to these rules:
 *
 * - In the counts, `events` and `attachments`, only the greatest `version` of each key stands.
 *   FINAL leaves that one whatever was merged, unless a PREWHERE tests what a revision can change.
 * - A count whose `weight` is 0 has been withdrawn.
 * - A count names its functions by a digest, under which `stacks` has them for its release and
 * week.
 * - A row whose `group_id` is 0 could not be processed, and is in no count.
 * - Rows of `events` and `attachments` are evicted unless FL_CLICKHOUSE_IS_KEPT holds.
 * - `sessions` is grouped by id. The row with the greatest `version` came first, and gives the
 *   start, weight, release and environment. The user is that of the first row that has one, and
 *   it has crashed if any row says so. */
#pragma once

#include "base/buffer.h"
#include "triage/event.h"

enum { FL_CLICKHOUSE_SCHEMA_VERSION = 2 };

#define FL_CLICKHOUSE_COUNTS "counts_by_group"

#define FL_CLICKHOUSE_IS_KEPT "received_ms >= (SELECT max(before_ms) FROM evictions)"

/* The spans that make a partition: of kept things, and of counts. */
#define FL_CLICKHOUSE_DAY_MS 86400000
#define FL_CLICKHOUSE_WEEK_MS 604800000

/* By which counts are partitioned. Pages ask when an event occurred, and its copies agree on that.
 * Going back at most four weeks keeps wrong clocks from scattering an insert over many partitions.
 */
#define FL_CLICKHOUSE_COUNTED_TIME "greatest(occurred_ms + 2419200000, received_ms) - 2419200000"

static inline uint64_t fl_clickhouse_counted_week(const fl_event *event) {
    const uint64_t reach_ms = 4ULL * FL_CLICKHOUSE_WEEK_MS;
    return (fl_max(event->occurred_ms + reach_ms, event->received_ms) - reach_ms) /
           FL_CLICKHOUSE_WEEK_MS;
}

typedef struct {
    const char *database;
    const char *cluster; /* empty for tables that are not replicated */
    bool is_current;     /* else it keeps to what version 18 has */
    uint64_t version;    /* of the schema that is there, or 0 */
} fl_clickhouse_layout;

/* Appends one of the statements that make the schema, or bring it up to date. False after the last.
 */
bool fl_clickhouse_put_schema_step(fl_buffer *sql, const fl_clickhouse_layout *layout, size_t step);
