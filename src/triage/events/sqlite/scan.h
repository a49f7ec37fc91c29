/* One reading of the blocks that may meet some conditions, from the last received to the first. */
#pragma once

#include "triage/events/sqlite/conditions.h"
#include "triage/events/sqlite/store.h"

typedef struct {
    uint64_t number, row_count, first_received_ms, last_received_ms;
} fl_block_summary;

typedef struct {
    fl_sql *sql;
    fl_terms terms;
    fl_conditions conditions;
    /* Blocks wholly outside these are passed over. The caller may narrow them as it goes. */
    uint64_t first_received_ms, last_received_ms;

    fl_block block;
    fl_block_rows rows; /* that meet the conditions */

    FL_VEC(fl_block_summary) waiting;
    size_t term_limits[FL_TERM_COLUMN_COUNT];
} fl_scan;

/* Starts a transaction. Whatever goes wrong is told at the end. Project 0 is all of them. */
void fl_scan_begin(fl_scan *scan, fl_event_store *store, const fl_event_filter *filter,
                   fl_block_kind kind, fl_error *error);

/* Goes on to a block with rows that meet the conditions, and loads these columns, whose terms are
 * then known to be within their fl_term_table. */
bool fl_scan_next(fl_scan *scan, fl_column_set columns);

/* Passes over the blocks whose events have all been evicted. */
void fl_scan_only_kept(fl_scan *scan);

bool fl_scan_end(fl_scan *scan, fl_error *error);

/* Zeroed. NULL once the transaction has failed. */
void *fl_scan_array(fl_scan *scan, fl_arena *arena, size_t count, size_t item_size);

/* The value for the scan's row number `index`. */
static inline uint64_t fl_scan_at(const fl_scan *scan, fl_column column, size_t index) {
    return fl_block_at(&scan->block, column, scan->rows.items[index]);
}
