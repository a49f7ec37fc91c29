/* Keeping what a query gives, in an arena. */
#pragma once

#include "triage/registry/registry.h"

/* Fills in a zeroed item. Text that it keeps goes through fl_keep_text. */
typedef bool fl_row_reader(void *item, const fl_sql_value *columns, fl_arena *arena);

bool fl_keep_text(fl_str *kept, fl_sql_value column, fl_arena *arena);

/* An array with an item for each row. */
void *fl_read_rows(fl_sql *sql, fl_sql_statement query, fl_row_reader *read, size_t item_size,
                   fl_arena *arena, size_t *count);

/* For a query with at most one row. Without one, `item` stays as it is. */
void fl_read_row(fl_sql *sql, fl_sql_statement query, fl_row_reader *read, void *item,
                 fl_arena *arena);

/* A transaction of one statement. `changed` may be NULL. */
bool fl_registry_change(fl_registry *registry, fl_sql_statement statement, bool *changed,
                        fl_error *error);
