/* Decoding a shard's unit, whether it lies in the debug file or in a debug map's object file. */
#pragma once

#include "debuginfo/debug_map/decoder.h"
#include "indexer/plan.h"

/* One thread's memory, for one plan. What it decodes borrows from it. A zeroed one is ready. */
typedef struct {
    fl_dwarf_decoder dwarf;
    const fl_ranges *parts; /* unless NULL, nothing else of the shard is wanted */
    fl_focus focus;
    fl_debug_map_decoder debug_map;
    void *scratch; /* of the plan's format */
    void (*free_scratch)(void *scratch);
} fl_unit_source;

/* A shard with no unit gives an empty one. False when out of memory. */
bool fl_unit_source_decode(fl_unit_source *source, const fl_plan *plan, size_t shard,
                           fl_dwarf_subject subject, fl_arena *arena, fl_unit_info *info);
void fl_unit_source_free(fl_unit_source *source);
