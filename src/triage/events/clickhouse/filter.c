#include "triage/events/clickhouse/filter.h"

#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>

void fl_clickhouse_put_equal(fl_buffer *sql, const char *column, fl_str value) {
    if (value.len) {
        fl_printf(sql, " AND %s = ", column);
        fl_clickhouse_put_text(sql, value);
    }
}

void fl_clickhouse_put_period(fl_buffer *sql, const char *column, const fl_event_filter *filter) {
    if (filter->since_ms) {
        fl_printf(sql, " AND %s >= %" PRIu64, column, filter->since_ms);
    }
    if (filter->until_ms) {
        fl_printf(sql, " AND %s < %" PRIu64, column, filter->until_ms);
    }
}

static void put_groups(fl_buffer *sql, const fl_event_filter *filter) {
    for (size_t i = 0; i < filter->group_count; i++) {
        fl_printf(sql, "%s%" PRIu64, i ? "," : "", filter->groups[i]);
    }
}

void fl_clickhouse_put_group_place(fl_buffer *sql, const fl_event_filter *filter,
                                   const size_t *sets) {
    fl_put(sql, "toUInt64(transform(group_id, [");
    put_groups(sql, filter);
    fl_put(sql, "], [");
    for (size_t i = 0; i < filter->group_count; i++) {
        fl_printf(sql, "%s%zu", i ? "," : "", sets ? sets[i] : i);
    }
    fl_put(sql, "], 0))");
}

static void put_tag(fl_buffer *sql, fl_tag tag) {
    fl_buffer stored_key = {0};
    fl_put_printable(&stored_key, tag.key);
    sql->failed |= stored_key.failed;
    fl_put(sql, " AND arrayExists((k, v) -> k = ");
    fl_clickhouse_put_text(sql, fl_buffer_str(&stored_key));
    fl_put(sql, " AND v = ");
    fl_clickhouse_put_text(sql, tag.value);
    fl_put(sql, ", tag_keys, tag_values)");
    fl_buffer_free(&stored_key);
}

static void put_contains(fl_buffer *sql, const char *column, fl_str part) {
    fl_printf(sql, "positionCaseInsensitive(%s, ", column);
    fl_clickhouse_put_text(sql, part);
    fl_put(sql, ") > 0");
}

static void put_search(fl_buffer *sql, const fl_event_filter *filter) {
    uint64_t user = 0;
    sql->failed |= !fl_clickhouse_user_digest(filter->search, &user, NULL);
    fl_printf(sql, " AND (user_digest = %" PRIu64 " OR ", user);
    put_contains(sql, "title", filter->search);
    fl_printf(sql,
              " OR stack IN (SELECT stack FROM stacks WHERE project = %" PRIu64
              " AND arrayExists(f -> ",
              filter->project);
    put_contains(sql, "f", filter->search);
    fl_put(sql, ", functions)))");
}

static void put_filter(fl_buffer *sql, const fl_event_filter *filter) {
    fl_printf(sql, "project = %" PRIu64 " AND group_id != 0 AND weight != 0", filter->project);
    fl_clickhouse_put_period(sql, "occurred_ms", filter);
    /* Nothing occurs after it is received, and this is what passes over the older partitions. */
    fl_clickhouse_put_period(sql, "received_ms", &(fl_event_filter){.since_ms = filter->since_ms});
    if (filter->group_count) {
        fl_put(sql, " AND group_id IN (");
        put_groups(sql, filter);
        fl_put_char(sql, ')');
    }
    fl_clickhouse_put_equal(sql, "release", filter->release);
    fl_clickhouse_put_equal(sql, "environment", filter->environment);
    fl_clickhouse_put_equal(sql, "os", filter->os);
    fl_clickhouse_put_equal(sql, "device", filter->device);
    fl_clickhouse_put_equal(sql, "kind", filter->kind);
    for (size_t i = 0; i < filter->tag_count; i++) {
        put_tag(sql, filter->tags[i]);
    }
    if (filter->search.len) {
        put_search(sql, filter);
    }
}

void fl_clickhouse_put_counted(fl_buffer *sql, const fl_event_filter *filter) {
    fl_put(sql, " FROM " FL_CLICKHOUSE_COUNTS " FINAL");
    /* From version 26.3, FINAL merges every partition before it looks at a WHERE. */
    if (filter->since_ms) {
        fl_printf(sql, " PREWHERE received_ms >= %" PRIu64, filter->since_ms);
    }
    fl_put(sql, " WHERE ");
    put_filter(sql, filter);
}
