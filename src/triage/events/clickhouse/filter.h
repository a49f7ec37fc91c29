/* A filter as SQL. */
#pragma once

#include "base/buffer.h"
#include "triage/events/query.h"

/* " FROM ... WHERE ...", giving one row for each event that passes. */
void fl_clickhouse_put_counted(fl_buffer *sql, const fl_event_filter *filter);

/* An expression for the place of a row's group among the filter's, or with `sets`, for the number
 * that they have at that place. */
void fl_clickhouse_put_group_place(fl_buffer *sql, const fl_event_filter *filter,
                                   const size_t *sets);

/* These append " AND ...", or nothing for what admits everything. */
void fl_clickhouse_put_equal(fl_buffer *sql, const char *column, fl_str value);
void fl_clickhouse_put_period(fl_buffer *sql, const char *column, const fl_event_filter *filter);
