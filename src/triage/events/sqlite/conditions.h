/* A filter in the numbers of terms, and the rows of a block that meet it. */
#pragma once

#include "triage/events/query.h"
#include "triage/events/sqlite/block.h"
#include "triage/events/sqlite/search.h"

/* Tables have an item for each term of their column. What is 0 or NULL admits everything. */
typedef struct {
    bool admits_nothing;
    uint64_t since_ms, until_ms;
    uint64_t equal[FL_COLUMN_KIND + 1];
    const uint64_t *tags;
    size_t tag_count;
    const uint32_t *group_places; /* from 1, among the filter's groups */
    const bool *lacking;
    /* A search admits what has any of these. */
    const bool *titles, *stacks;
    uint64_t user;
} fl_conditions;

typedef struct {
    uint16_t items[FL_BLOCK_ROWS];
    size_t count;
} fl_block_rows;

/* These last as long as `terms`. */
fl_conditions fl_conditions_of(fl_terms *terms, fl_search_memory *memory,
                               const fl_event_filter *filter);
fl_conditions fl_conditions_of_lacking(fl_terms *terms, fl_uuid image);

/* The columns that must be loaded for the next. */
fl_column_set fl_conditions_columns(const fl_conditions *conditions);
void fl_conditions_apply(const fl_conditions *conditions, const fl_block *block,
                         fl_block_rows *rows);
