#include "triage/events/clickhouse/withdrawals.h"

#include "triage/events/clickhouse/lookup.h"
#include "triage/events/clickhouse/rows.h"
#include "triage/events/clickhouse/schema.h"

#include <inttypes.h>

/* Every reading of a message has its time, by which all but a few parts are passed over. */
static void put_question(fl_buffer *sql, const fl_event *events, size_t count) {
    uint64_t first_ms = UINT64_MAX;
    uint64_t last_ms = 0;
    for (size_t i = 0; i < count; i++) {
        first_ms = fl_min(first_ms, events[i].received_ms);
        last_ms = fl_max(last_ms, events[i].received_ms);
    }
    fl_printf(sql,
              "SELECT project, id, group_id, max(version), argMax(received_ms, version),"
              " argMax(occurred_ms, version), CAST(argMax(release, version) AS String)"
              " FROM " FL_CLICKHOUSE_COUNTS " WHERE received_ms >= %" PRIu64
              " AND received_ms <= %" PRIu64 " AND ",
              first_ms, last_ms);
    fl_put_is_among(sql, events, count);
    fl_printf(sql,
              " GROUP BY project, id, group_id, intDiv(" FL_CLICKHOUSE_COUNTED_TIME ", %u)"
              " HAVING argMax(weight, version) != 0",
              FL_CLICKHOUSE_WEEK_MS);
}

/* It has the times and the release, so that it is dropped or deleted with what it withdraws. */
static void put_withdrawal(fl_buffer *rows, const fl_event *loser, uint64_t version) {
    fl_event empty = {.project = loser->project,
                      .id = loser->id,
                      .group = loser->group,
                      .received_ms = loser->received_ms,
                      .occurred_ms = loser->occurred_ms,
                      .release = loser->release};
    fl_put_count_row(rows, &empty, 0, 0, version + 1);
}

/* 0 if the row of one replaces that of the other. */
static int compare_places(const fl_event *a, const fl_event *b) {
    bool is_same_group = a->group == b->group;
    uint64_t left = is_same_group ? fl_clickhouse_counted_week(a) : a->group;
    uint64_t right = is_same_group ? fl_clickhouse_counted_week(b) : b->group;
    return (left > right) - (left < right);
}

static void settle(fl_buffer *rows, fl_cursor *answer, const fl_id_lookup *lookup,
                   const uint64_t *versions) {
    fl_event rival = {.project = fl_read_u64(answer)};
    rival.id = fl_clickhouse_read_id(answer);
    rival.group = fl_read_u64(answer);
    uint64_t version = fl_read_u64(answer);
    rival.received_ms = fl_read_u64(answer);
    rival.occurred_ms = fl_read_u64(answer);
    rival.release = fl_clickhouse_read_text(answer);
    size_t place = fl_id_lookup_place(lookup, rival.project, rival.id);
    int order = place ? compare_places(&lookup->events[place - 1], &rival) : 0;
    if (!order) {
        return;
    }
    const fl_event *own = &lookup->events[place - 1];
    uint64_t own_version = versions[place - 1];
    if (own_version == version ? order > 0 : own_version > version) {
        put_withdrawal(rows, &rival, version);
    } else {
        put_withdrawal(rows, own, own_version);
    }
}

bool fl_put_withdrawals(fl_buffer *rows, fl_clickhouse *client, const fl_event *events,
                        const uint64_t *versions, size_t count, fl_error *error) {
    fl_id_lookup lookup;
    bool ok = fl_id_lookup_start(&lookup, events, count, error);
    for (size_t start = 0; ok && start < count; start += FL_IDS_AT_ONCE) {
        fl_buffer sql = {0};
        fl_arena arena = {0};
        fl_cursor answer;
        put_question(&sql, events + start, fl_min(FL_IDS_AT_ONCE, count - start));
        ok = fl_clickhouse_select(client, &sql, &arena, &answer, error);
        while (fl_cursor_left(&answer)) {
            settle(rows, &answer, &lookup, versions);
        }
        ok = ok && fl_clickhouse_was_whole(&answer, error);
        fl_arena_free(&arena);
    }
    fl_id_lookup_free(&lookup);
    return ok;
}
