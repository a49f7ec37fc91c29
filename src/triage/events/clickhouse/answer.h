/* Reading an answer into the caller's arena. A failure stays, so a reader checks once, at its end.
 */
#pragma once

#include "triage/events/clickhouse/client.h"

typedef struct {
    fl_cursor rows;
    fl_arena *arena;
    bool is_out_of_memory;
} fl_answer_rows;

/* Reads one row into `item`, which is zeroed. */
typedef void fl_row_reader(fl_answer_rows *answer, void *item);

typedef struct {
    void *items;
    size_t count;
} fl_row_list;

/* Runs and frees `sql`, and gives an item for each row. The list is empty on failure. */
bool fl_clickhouse_select_list(fl_clickhouse *client, fl_buffer *sql, fl_row_reader *read,
                               size_t item_size, fl_arena *arena, fl_row_list *list,
                               fl_error *error);

/* A copy, with a NUL after it. */
fl_str fl_read_row_text(fl_answer_rows *answer);
/* Reads an array's length, and gives zeroed room for its items. */
void *fl_read_row_array(fl_answer_rows *answer, size_t item_size, size_t *count);
/* Its id, name and architecture, and whether it is the system's. */
fl_lacking_image fl_read_row_image(fl_answer_rows *answer);
