#include "triage/events/sqlite/scan.h"

static bool add_waiting(void *context, const fl_sql_value *row) {
    fl_scan *scan = context;
    return fl_vec_push(&scan->waiting, (fl_block_summary){row[0].number, row[1].number,
                                                          row[2].number, row[3].number});
}

void fl_scan_begin(fl_scan *scan, fl_event_store *store, const fl_event_filter *filter,
                   fl_block_kind kind, fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(store), FL_SQL_READ, error);
    *scan = (fl_scan){.sql = sql, .terms.sql = sql, .block.sql = sql};
    scan->last_received_ms = UINT64_MAX;
    scan->conditions =
        fl_conditions_of(&scan->terms, &((fl_sqlite_events *)store)->last_search, filter);
    fl_sql_each(sql,
                FL_SQL("SELECT number, row_count, first_received_ms, last_received_ms FROM blocks"
                       " WHERE $1 IN (0, project) AND kind = $2 AND last_occurred_ms >= $3"
                       " AND ($4 = 0 OR first_occurred_ms < $4) ORDER BY last_received_ms, number",
                       fl_sql_number(filter->project), fl_sql_number(kind),
                       fl_sql_number(filter->since_ms), fl_sql_number(filter->until_ms)),
                add_waiting, scan);
}

static bool load(fl_scan *scan, fl_column_set columns) {
    fl_block_load(&scan->block, columns);
    for (fl_column column = 0; column < (fl_column)FL_TERM_COLUMN_COUNT; column++) {
        if (columns & 1U << column) {
            size_t *limit = &scan->term_limits[column];
            *limit = *limit ? *limit : fl_term_limit(scan->sql, column);
            fl_require_intact(scan->sql, scan->block.greatest[column] < *limit);
        }
    }
    return !fl_sql_has_failed(scan->sql);
}

bool fl_scan_next(fl_scan *scan, fl_column_set columns) {
    while (scan->waiting.count && !scan->conditions.admits_nothing) {
        fl_block_summary next = scan->waiting.items[--scan->waiting.count];
        if (next.last_received_ms < scan->first_received_ms ||
            next.first_received_ms > scan->last_received_ms) {
            continue;
        }
        fl_block_choose(&scan->block, next.number, next.row_count);
        if (!load(scan, fl_conditions_columns(&scan->conditions))) {
            return false;
        }
        fl_conditions_apply(&scan->conditions, &scan->block, &scan->rows);
        if (scan->rows.count) {
            return load(scan, columns);
        }
    }
    return false;
}

void fl_scan_only_kept(fl_scan *scan) {
    scan->first_received_ms =
        fl_sql_first_number(scan->sql, FL_SQL("SELECT coalesce(min(received_ms), $1) FROM events",
                                              fl_sql_number(INT64_MAX)));
}

void *fl_scan_array(fl_scan *scan, fl_arena *arena, size_t count, size_t item_size) {
    void *array = fl_arena_zeroed(arena, fl_max(count, 1), item_size);
    fl_require_memory(scan->sql, array);
    return fl_sql_has_failed(scan->sql) ? NULL : array;
}

bool fl_scan_end(fl_scan *scan, fl_error *error) {
    fl_vec_free(&scan->waiting);
    fl_block_free(&scan->block);
    fl_terms_free(&scan->terms);
    return fl_sql_end(scan->sql, error);
}
