/* Totals, charts and users. */
#include "triage/events/clickhouse/answer.h"
#include "triage/events/clickhouse/filter.h"
#include "triage/events/clickhouse/reading.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>

static void read_total(fl_answer_rows *answer, void *item) {
    fl_group_total *total = item;
    total->group = fl_read_u64(&answer->rows);
    total->count = fl_read_u64(&answer->rows);
    total->first_ms = fl_read_u64(&answer->rows);
    total->last_ms = fl_read_u64(&answer->rows);
}

bool fl_clickhouse_group_totals(fl_event_store *self, const fl_event_filter *filter,
                                fl_arena *arena, fl_group_totals *totals, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT group_id, sum(weight), min(occurred_ms), max(occurred_ms)");
    fl_clickhouse_put_counted(&sql, filter);
    fl_put(&sql, " GROUP BY group_id ORDER BY group_id");
    fl_clickhouse_put_separate_partitions(&sql, fl_clickhouse_of(self));
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_total,
                                        sizeof(fl_group_total), arena, &list, error);
    *totals = (fl_group_totals){list.items, list.count};
    return ok;
}

/* `sql` gives rows of a line's number, a step's, and the count there. The others become 0. */
static bool fill_lines(fl_event_store *self, fl_buffer *sql, const fl_timeline *lines,
                       size_t line_count, fl_error *error) {
    for (size_t i = 0; i < line_count; i++) {
        memset(lines[i].counts, 0, lines[i].step_count * sizeof(uint64_t));
    }
    fl_clickhouse_put_separate_partitions(sql, fl_clickhouse_of(self));
    fl_arena arena = {0};
    fl_cursor rows;
    bool ok = fl_clickhouse_select(fl_clickhouse_of(self), sql, &arena, &rows, error);
    while (fl_cursor_left(&rows)) {
        uint64_t line = fl_read_u64(&rows);
        uint64_t step = fl_read_u64(&rows);
        if (line < line_count && step < lines[line].step_count) {
            lines[line].counts[step] = fl_read_u64(&rows);
        } else {
            fl_cursor_fail(&rows);
        }
    }
    fl_arena_free(&arena);
    return ok && fl_clickhouse_was_whole(&rows, error);
}

/* Goes on from the expression for a row's line. */
static void put_steps(fl_buffer *sql, fl_event_filter filter, const fl_timeline *steps) {
    fl_printf(sql,
              " AS line, intDiv(toUInt64(occurred_ms - %" PRIu64 "), %" PRIu64 ") AS step,"
              " sum(weight)",
              steps->since_ms, steps->step_ms);
    filter.since_ms = fl_max(filter.since_ms, steps->since_ms);
    fl_clickhouse_put_counted(sql, &filter);
    fl_printf(sql, " AND step < %zu GROUP BY line, step", steps->step_count);
}

bool fl_clickhouse_timeline(fl_event_store *self, const fl_event_filter *filter,
                            fl_timeline *timeline, fl_error *error) {
    if (!timeline->step_count) {
        return true;
    }
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT toUInt64(0)");
    put_steps(&sql, *filter, timeline);
    return fill_lines(self, &sql, timeline, 1, error);
}

bool fl_clickhouse_group_timelines(fl_event_store *self, const fl_event_filter *filter,
                                   fl_timeline *timelines, fl_error *error) {
    if (!filter->group_count || !timelines->step_count) {
        return true;
    }
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT ");
    fl_clickhouse_put_group_place(&sql, filter, NULL);
    put_steps(&sql, *filter, timelines);
    return fill_lines(self, &sql, timelines, filter->group_count, error);
}

static void put_users(fl_buffer *sql, const fl_event_filter *filter) {
    fl_put(sql, "uniqExact(user_digest)");
    fl_clickhouse_put_counted(sql, filter);
    fl_put(sql, " AND user_digest != 0");
}

/* They are read as one line, with a step for each group. */
static bool count_users_by_group(fl_event_store *self, const fl_event_filter *filter,
                                 fl_timeline line, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT toUInt64(0), ");
    fl_clickhouse_put_group_place(&sql, filter, filter->group_sets);
    fl_put(&sql, " AS place, ");
    put_users(&sql, filter);
    fl_put(&sql, " GROUP BY place");
    return fill_lines(self, &sql, &line, 1, error);
}

static bool count_all_users(fl_event_store *self, const fl_event_filter *filter, uint64_t *all,
                            fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT ");
    put_users(&sql, filter);
    fl_clickhouse_put_separate_partitions(&sql, fl_clickhouse_of(self));
    return fl_clickhouse_select_numbers(fl_clickhouse_of(self), &sql, all, 1, error);
}

bool fl_clickhouse_users(fl_event_store *self, const fl_event_filter *filter, uint64_t *each,
                         uint64_t *all, fl_error *error) {
    fl_timeline line = {.counts = each, .step_count = each ? filter->group_count : 0};
    return (!line.step_count || count_users_by_group(self, filter, line, error)) &&
           (!all || count_all_users(self, filter, all, error));
}
