/* The calls by which a caller tells which of several folded functions was meant. */
#pragma once

#include "base/map.h"
#include "debuginfo/unit_info.h"
#include "indexer/plan.h"

typedef struct {
    fl_call *items; /* sorted */
    size_t count;
} fl_shard_calls;

/* One thread's test for callees. */
typedef struct {
    const fl_map *keys; /* the function keys that pass */
    fl_map verdicts;    /* by where a name is stored, which most units share */
} fl_callee_filter;

/* Leaves the calls that return into the shard's regions, and that pass `filter` unless it is NULL.
 */
void fl_shard_calls_narrow(fl_shard_calls *calls, const fl_plan *plan, size_t shard,
                           fl_callee_filter *filter);
