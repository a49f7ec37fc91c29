/* Counts come from blocks: a row of numbers for each event or session of one project, stored column
 * by column. A question reads the few columns that it needs, a few bytes for each event, where
 * totals kept in advance would need a row for nearly every event to serve every filter. */
#pragma once

#include "base/vec.h"
#include "triage/events/sqlite/columns.h"

enum { FL_BLOCK_ROWS = 2048 };

typedef enum { FL_EVENT_BLOCKS, FL_SESSION_BLOCKS } fl_block_kind;

typedef FL_VEC(uint64_t) fl_numbers;

/* Set `sql` in a zeroed one. */
typedef struct {
    fl_sql *sql;
    uint64_t number; /* 0 until one is chosen */
    size_t row_count;
    fl_column_set loaded;
    fl_numbers columns[FL_COLUMN_COUNT];
    uint64_t greatest[FL_COLUMN_COUNT]; /* when loaded */
} fl_block;

typedef struct {
    size_t start, end;
} fl_block_span;

/* The row's part of a column that has any number for each. */
static inline fl_block_span fl_block_span_of(const fl_block *block, fl_column ends, size_t row) {
    const uint64_t *end = block->columns[ends].items;
    return (fl_block_span){row ? end[row - 1] : 0, end[row]};
}

static inline uint64_t fl_block_at(const fl_block *block, fl_column column, size_t place) {
    return block->columns[column].items[place];
}

void fl_block_choose(fl_block *block, uint64_t number, size_t row_count);
/* False once the transaction has failed, as are the next two. */
bool fl_block_load(fl_block *block, fl_column_set columns);
bool fl_block_load_whole(fl_block *block, uint64_t number);
/* Loads the project's last block if that has room, or else a new one. */
bool fl_block_load_last(fl_block *block, uint64_t project, fl_block_kind kind);

/* A row's tags and lacking images go first, one by one, and then the row. */
void fl_block_push(fl_block *block, fl_column column, uint64_t value);
void fl_block_add_row(fl_block *block, const uint64_t values[FL_COLUMN_COUNT]);
void fl_block_remove_rows(fl_block *block, const bool is_removed[FL_BLOCK_ROWS]);
/* FL_NOT_FOUND if it has no row for the event. */
size_t fl_block_find_event(const fl_block *block, uint64_t event);

/* Deletes it if it is empty. `term_bytes` is the room that its new terms took. */
void fl_block_save(fl_block *block, uint64_t term_bytes);
void fl_block_delete(fl_sql *sql, uint64_t number);
void fl_block_free(fl_block *block);
