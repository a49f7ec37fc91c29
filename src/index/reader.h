/* Reading an index in place. Lookups neither allocate nor lock. */
#pragma once

#include "index/identity.h"
#include "index/record.h"

typedef struct {
    fl_identity identity;
    unsigned start_size, value_size, page_shift;
    fl_bytes parts[FL_PART_COUNT];
    fl_index_text text;
} fl_index;

bool fl_index_has_magic(fl_bytes file);

/* The index borrows `file`. Errors give the cause only. Reserve its `text` before any lookup. */
bool fl_index_open(fl_bytes file, fl_index *index, fl_error *error);

/* `offset` counts from the image's start. */
bool fl_index_find(const fl_index *index, uint64_t offset, fl_match *match);

/* Whether one starts there. This decodes no record. */
bool fl_index_has_function_at(const fl_index *index, uint64_t offset);

/* Visits what lies at `offset` in each function that was folded onto the one at `function_offset`.
 */
void fl_index_visit_twins(const fl_index *index, uint64_t function_offset, uint64_t offset,
                          fl_match_visitor *visit, void *context);

/* The folded function whose call returns to `return_offset`; empty when none is known. */
fl_str fl_index_callee(const fl_index *index, uint64_t return_offset);

/* A lookup waits for memory at each of these steps. Taking many offsets through one step before
 * the next lets those waits overlap. */
typedef enum {
    FL_FETCH_PAGE,
    FL_FETCH_FUNCTIONS,
    FL_FETCH_RECORD,
    FL_FETCH_NAME_OFFSET,
    FL_FETCH_NAME,
    FL_FETCH_STEP_COUNT
} fl_fetch_step;

/* `*state` starts as the offset, and is handed from each step to the next. */
void fl_index_prefetch(const fl_index *index, fl_fetch_step step, uint64_t *state);
