/* A deletion that is cut short can be asked for again. */
#include "triage/events/clickhouse/deletion.h"

#include "base/clock.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, FIRST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 500, IDS_AT_ONCE = 8192 };

bool fl_clickhouse_await_deletions(fl_clickhouse *client, fl_error *error) {
    uint64_t start_ms = fl_now_ms();
    for (uint64_t pause_ms = FIRST_PAUSE_MS; fl_now_ms() - start_ms < PATIENCE_MS;
         pause_ms = fl_min(pause_ms * 2, LONGEST_PAUSE_MS)) {
        fl_buffer sql = {0};
        uint64_t unfinished = 0;
        fl_put(&sql, "SELECT count() FROM system.mutations"
                     " WHERE database = currentDatabase() AND NOT is_done");
        bool ok = fl_clickhouse_select_numbers(client, &sql, &unfinished, 1, error);
        if (!ok || !unfinished) {
            return ok;
        }
        usleep((useconds_t)pause_ms * 1000);
    }
    return fl_fail(error, "ClickHouse is still deleting rows; ask again when it is done");
}

/* A deletion visits every part of its table, so none is begun for nothing. */
static bool begin_deletion(fl_clickhouse *client, const char *table, fl_str condition,
                           fl_error *error) {
    fl_buffer sql = {0};
    uint64_t has_rows = 0;
    fl_printf(&sql, "SELECT toUInt64(1) FROM %s WHERE %.*s LIMIT 1", table, FL_STR_ARG(condition));
    bool ok = fl_clickhouse_select_numbers(client, &sql, &has_rows, 1, error);
    if (ok && has_rows) {
        fl_printf(&sql, "ALTER TABLE %s DELETE WHERE %.*s", table, FL_STR_ARG(condition));
        ok = fl_clickhouse_run(client, &sql, error);
    }
    return ok;
}

bool fl_clickhouse_delete_rows(fl_clickhouse *client, const char *const *tables, size_t table_count,
                               fl_buffer *condition, fl_error *error) {
    bool ok = !condition->failed || fl_fail_memory(error);
    for (size_t i = 0; ok && i < table_count; i++) {
        ok = begin_deletion(client, tables[i], fl_buffer_str(condition), error);
    }
    fl_buffer_free(condition);
    return ok && fl_clickhouse_await_deletions(client, error);
}

static void put_release(fl_buffer *sql, uint64_t project, fl_str release) {
    fl_printf(sql, "project = %" PRIu64 " AND release = ", project);
    fl_clickhouse_put_text(sql, release);
}

/* The ids are spelled out, since replicas could each get another answer to a subquery. */
static bool delete_some_attachments(fl_clickhouse *client, uint64_t project, fl_str release,
                                    bool *has_more, fl_error *error) {
    fl_buffer sql = {0};
    fl_printf(&sql,
              "SELECT DISTINCT id FROM events WHERE id IN"
              " (SELECT event_id FROM attachments WHERE project = %" PRIu64 ") AND ",
              project);
    put_release(&sql, project, release);
    fl_printf(&sql, " LIMIT %d", IDS_AT_ONCE);
    fl_arena arena = {0};
    fl_cursor ids;
    bool ok = fl_clickhouse_select(client, &sql, &arena, &ids, error);
    *has_more = fl_cursor_left(&ids) == IDS_AT_ONCE * sizeof(fl_uuid);
    if (fl_cursor_left(&ids)) {
        fl_printf(&sql, "project = %" PRIu64 " AND event_id IN (", project);
        while (fl_cursor_left(&ids)) {
            fl_clickhouse_put_id(&sql, fl_clickhouse_read_id(&ids));
            fl_put_char(&sql, fl_cursor_left(&ids) ? ',' : ')');
        }
        ok = fl_clickhouse_delete_rows(client, (const char *[]){"attachments"}, 1, &sql, error);
    }
    fl_arena_free(&arena);
    return ok;
}

bool fl_clickhouse_delete_release(fl_event_store *self, uint64_t project, fl_str release,
                                  uint64_t *event_count, fl_error *error) {
    static const char *const tables[] = {"events", FL_CLICKHOUSE_COUNTS, "stacks", "sessions"};
    fl_clickhouse *client = fl_clickhouse_of(self);
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT count() FROM events FINAL WHERE " FL_CLICKHOUSE_IS_KEPT " AND ");
    put_release(&sql, project, release);
    bool ok = fl_clickhouse_select_numbers(client, &sql, event_count, 1, error);
    for (bool has_more = true; ok && has_more;) {
        ok = delete_some_attachments(client, project, release, &has_more, error);
    }
    if (ok) {
        put_release(&sql, project, release);
        ok = fl_clickhouse_delete_rows(client, tables, FL_COUNT(tables), &sql, error);
    }
    return ok;
}

bool fl_clickhouse_delete_project(fl_event_store *self, uint64_t project, fl_error *error) {
    static const char *const tables[] = {"attachments", "events", FL_CLICKHOUSE_COUNTS, "stacks",
                                         "sessions"};
    fl_buffer condition = {0};
    fl_printf(&condition, "project = %" PRIu64, project);
    return fl_clickhouse_delete_rows(fl_clickhouse_of(self), tables, FL_COUNT(tables), &condition,
                                     error);
}
