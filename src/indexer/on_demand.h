/* Answering from a debug file with no index: a shard is encoded when it is first asked about. */
#pragma once

#include "index/record.h"
#include "indexer/plan.h"

typedef struct fl_on_demand fl_on_demand;

/* The plan must outlive the result. NULL when out of memory. */
fl_on_demand *fl_on_demand_create(const fl_plan *plan);
void fl_on_demand_destroy(fl_on_demand *on_demand);

enum { FL_ON_DEMAND_BATCH = 64 };

/* Encodes, on several cores, what lookups of up to a batch of offsets will need. */
void fl_on_demand_prepare(fl_on_demand *on_demand, const uint64_t *offsets, size_t count);

/* Thread-safe, and takes a lock only to encode. `offset` counts from the image's start. */
bool fl_on_demand_find(fl_on_demand *on_demand, uint64_t offset, fl_match *match);

/* As fl_index_visit_twins, and in the same order. False when out of memory. */
bool fl_on_demand_visit_twins(fl_on_demand *on_demand, uint64_t function_offset, uint64_t offset,
                              fl_match_visitor *visit, void *context);

/* The function whose call returns to `return_offset`; empty when none is known. */
fl_str fl_on_demand_callee(fl_on_demand *on_demand, uint64_t return_offset);
