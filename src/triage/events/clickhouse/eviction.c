/* To evict is to note a time in `evictions`, which hides all that came before it. The disk is freed
 * by dropping whole days. Only the cap on bytes is worth writing a part of a day again. */
#include "triage/events/clickhouse/deletion.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>

enum {
    /* Counts may take this part of the cap, or at least this much. */
    SHARES_OF_CAP = 4,
    LEAST_SHARE = 4 << 20,
    /* A day that is written again frees this part of the cap more than it must. */
    MARGINS_IN_CAP = 16,
    SLICES_OF_DAY = 4096
};

/* Tables that are partitioned alike, and lose their partitions together. */
typedef struct {
    const char *tables[3];
    size_t count;
} family;

static const family kept = {{"events", "attachments"}, 2};
static const family counted = {{FL_CLICKHOUSE_COUNTS, "stacks", "sessions"}, 3};

typedef struct {
    uint64_t bytes, partition_count;
    uint64_t oldest, oldest_bytes; /* a partition's number, and its size */
} usage;

static bool measure(fl_clickhouse *client, const family *f, usage *used, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT sum(size), count(), min(number), argMin(size, number) FROM"
                 " (SELECT toUInt64(partition_id) AS number, sum(bytes_on_disk) AS size"
                 " FROM system.parts WHERE database = currentDatabase() AND table IN (");
    for (size_t i = 0; i < f->count; i++) {
        fl_printf(&sql, "%s'%s'", i ? ", " : "", f->tables[i]);
    }
    fl_put(&sql, ") AND active AND rows > 0 GROUP BY partition_id)");
    uint64_t row[4];
    bool ok = fl_clickhouse_select_numbers(client, &sql, row, FL_COUNT(row), error);
    *used = (usage){row[0], row[1], row[2], row[3]};
    return ok;
}

static bool drop_partition(fl_clickhouse *client, const family *f, uint64_t number,
                           fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < f->count; i++) {
        fl_buffer sql = {0};
        fl_printf(&sql, "ALTER TABLE %s DROP PARTITION ID '%" PRIu64 "'", f->tables[i], number);
        ok = fl_clickhouse_run(client, &sql, error);
    }
    return ok;
}

static void put_kept_before(fl_buffer *sql, uint64_t before_ms, const char *condition) {
    for (size_t i = 0; i < kept.count; i++) {
        fl_printf(sql,
                  "%sSELECT received_ms, stored_size FROM %s WHERE received_ms < %" PRIu64 "%s",
                  i ? " UNION ALL " : " FROM (", kept.tables[i], before_ms, condition);
    }
    fl_put_char(sql, ')');
}

/* The note goes no further than the last thing it hides, so that a clock which was far ahead for a
 * while does not hide what comes later. */
static bool hide_before(fl_clickhouse *client, uint64_t before_ms, fl_error *error) {
    fl_buffer sql = {0};
    uint64_t end_ms = 0;
    fl_put(&sql, "SELECT max(received_ms + 1)");
    put_kept_before(&sql, before_ms, " AND " FL_CLICKHOUSE_IS_KEPT);
    bool ok = fl_clickhouse_select_numbers(client, &sql, &end_ms, 1, error);
    if (ok && end_ms) {
        fl_printf(&sql, "INSERT INTO evictions VALUES (0, %" PRIu64 ", %" PRIu64 ")", end_ms,
                  end_ms);
        ok = fl_clickhouse_run(client, &sql, error);
    }
    return ok;
}

static uint64_t end_of_day(uint64_t day) {
    return (day + 1) * FL_CLICKHOUSE_DAY_MS;
}

static bool evict_by_age(fl_clickhouse *client, uint64_t before_ms, fl_error *error) {
    usage used;
    bool ok = hide_before(client, before_ms, error) && measure(client, &kept, &used, error);
    while (ok && used.partition_count && end_of_day(used.oldest) <= before_ms) {
        ok = drop_partition(client, &kept, used.oldest, error) &&
             measure(client, &kept, &used, error);
    }
    return ok;
}

/* Finds the time before which `part` of the oldest day's bytes came. */
static bool find_cut(fl_clickhouse *client, uint64_t day, double part, uint64_t *cut_ms,
                     fl_error *error) {
    fl_buffer sql = {0};
    uint64_t whole[2]; /* the day's span, and its size */
    fl_put(&sql, "SELECT toUInt64(max(received_ms) - min(received_ms)), sum(stored_size)");
    put_kept_before(&sql, end_of_day(day), "");
    if (!fl_clickhouse_select_numbers(client, &sql, whole, FL_COUNT(whole), error)) {
        return false;
    }
    fl_put(&sql, "SELECT max(received_ms + 1) AS end_ms, sum(stored_size)");
    put_kept_before(&sql, end_of_day(day), "");
    fl_printf(&sql, " GROUP BY intDiv(received_ms, %" PRIu64 ") ORDER BY end_ms",
              whole[0] / SLICES_OF_DAY + 1);
    fl_arena arena = {0};
    fl_cursor slices;
    bool ok = fl_clickhouse_select(client, &sql, &arena, &slices, error);
    for (double left = part * (double)whole[1]; left > 0 && fl_cursor_left(&slices);) {
        *cut_ms = fl_read_u64(&slices);
        left -= (double)fl_read_u64(&slices);
    }
    fl_arena_free(&arena);
    return ok && fl_clickhouse_was_whole(&slices, error);
}

static bool evict_oldest(fl_clickhouse *client, const usage *used, uint64_t bytes,
                         fl_error *error) {
    if (bytes >= used->oldest_bytes) {
        return hide_before(client, end_of_day(used->oldest), error) &&
               drop_partition(client, &kept, used->oldest, error);
    }
    uint64_t cut_ms = 0;
    if (!find_cut(client, used->oldest, (double)bytes / (double)used->oldest_bytes, &cut_ms,
                  error) ||
        !hide_before(client, cut_ms, error)) {
        return false;
    }
    fl_buffer condition = {0};
    fl_printf(&condition, "received_ms < %" PRIu64, cut_ms);
    return fl_clickhouse_delete_rows(client, kept.tables, kept.count, &condition, error);
}

/* The events that had come by the end of the week go with it. */
static bool drop_oldest_counts(fl_clickhouse *client, uint64_t week, fl_error *error) {
    return evict_by_age(client, (week + 1) * FL_CLICKHOUSE_WEEK_MS, error) &&
           drop_partition(client, &counted, week, error);
}

static bool evict_by_size(fl_clickhouse *client, uint64_t cap, fl_error *error) {
    /* It stops when a step gains nothing, as it may while events pour in. The next trim goes on. */
    for (uint64_t last_bytes = UINT64_MAX;;) {
        usage events;
        usage counts;
        if (!measure(client, &kept, &events, error) || !measure(client, &counted, &counts, error)) {
            return false;
        }
        uint64_t bytes = events.bytes + counts.bytes;
        bool has_excess_counts =
            counts.partition_count > 1 && counts.bytes > fl_max(cap / SHARES_OF_CAP, LEAST_SHARE);
        if (bytes <= cap || bytes >= last_bytes || !(has_excess_counts || events.bytes)) {
            return true;
        }
        last_bytes = bytes;
        if (!(has_excess_counts
                  ? drop_oldest_counts(client, counts.oldest, error)
                  : evict_oldest(client, &events, bytes - cap + cap / MARGINS_IN_CAP, error))) {
            return false;
        }
    }
}

bool fl_clickhouse_trim(fl_event_store *self, fl_retention retention, uint64_t now_ms,
                        fl_error *error) {
    fl_clickhouse *client = fl_clickhouse_of(self);
    bool has_age = retention.max_age_ms && retention.max_age_ms < now_ms;
    /* Rows that are being deleted still have their size, for which others would be evicted. */
    return (!has_age || evict_by_age(client, now_ms - retention.max_age_ms, error)) &&
           (!retention.max_bytes || (fl_clickhouse_await_deletions(client, error) &&
                                     evict_by_size(client, retention.max_bytes, error)));
}
