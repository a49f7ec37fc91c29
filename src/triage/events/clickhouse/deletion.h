/* Removing rows, which ClickHouse does by writing their parts again. */
#pragma once

#include "triage/events/clickhouse/client.h"

/* Frees `condition`, and returns once the rows are gone. */
bool fl_clickhouse_delete_rows(fl_clickhouse *client, const char *const *tables, size_t table_count,
                               fl_buffer *condition, fl_error *error);

/* Until no deletion is under way, whoever began it. */
bool fl_clickhouse_await_deletions(fl_clickhouse *client, fl_error *error);
