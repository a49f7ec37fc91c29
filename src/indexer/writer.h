/* Writing an index. Its bytes depend on the input alone, not on the number of threads. */
#pragma once

#include "indexer/plan.h"

typedef struct {
    size_t function_count;
    size_t damaged_units; /* whose code has only what the rest of the file says about it */
    bool has_dwarf_units;
    uint64_t size;
} fl_index_summary;

/* Replaces `path` atomically. 0 threads means all cores. */
bool fl_index_write(const fl_plan *plan, const char *path, unsigned threads,
                    fl_index_summary *summary, fl_error *error);
