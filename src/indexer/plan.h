/* An image's code, divided into shards that can be encoded independently.
 *
 * A shard is one unit of DWARF or of another format, one object file of a debug map, or a stretch
 * of symbols that no unit covers. The index writer encodes them all and on-demand lookup only those
 * that are asked about, with the same decoder. */
#pragma once

#include "debuginfo/dwarf/file.h"
#include "debuginfo/outline.h"
#include "index/identity.h"
#include "object/stabs.h"
#include "object/symbol_table.h"

#define FL_NO_UNIT SIZE_MAX
/* What Apple's linker leaves in place of the names of the functions that it folds. */
#define FL_DEDUPLICATED "<deduplicated_symbol>"

typedef struct {
    size_t unit_number;
    size_t first_region, region_count; /* in `shard_regions` */
} fl_shard;

/* Code that a shard's unit describes, some of which is in another shard's regions. */
typedef struct {
    uint64_t shard, start, end;
} fl_outranked_claim;

typedef struct {
    fl_identity identity;
    const char *path;
    fl_ranges executable; /* as offsets from the image's start */
    fl_dwarf dwarf, supplement;
    fl_debug_map debug_map;               /* when it has functions, its objects are the units */
    const struct fl_debug_format *format; /* NULL for Mach-O and ELF */
    fl_outline outline;                   /* what that format gave */
    fl_symbol_table symbols;
    fl_ranges regions;       /* sorted, disjoint link-time ranges; each value is a shard's number */
    fl_ranges shard_regions; /* the same, grouped by shard */
    FL_VEC(fl_shard) shards;
    fl_ranges contested;                  /* sorted and disjoint: see fl_plan_is_contested */
    FL_VEC(fl_outranked_claim) outranked; /* sorted */
    size_t unreadable_units;
    uint64_t max_text_size; /* of all shards' strings together */
} fl_plan;

/* The files that describe one image. All of it must outlive the plan. */
typedef struct {
    const fl_object *debug;      /* the source of DWARF, and of symbols unless it has none */
    const fl_object *binary;     /* the image itself when that is another file, or NULL */
    const fl_object *supplement; /* or NULL */
    fl_str name;
    fl_str symbol_map;      /* the text of a BCSymbolMap, or empty */
    const char *path;       /* of the image, beside which a debug map's object files may lie */
    bool ignores_debug_map; /* for a file from elsewhere, whose paths mean nothing here */
} fl_plan_inputs;

/* The plan must stay where it is. Close it whatever the result. */
bool fl_plan_open(fl_plan *plan, const fl_plan_inputs *inputs, fl_error *error);
void fl_plan_close(fl_plan *plan);

/* Empty for a symbol with no name, and for a hidden one that no map reveals. */
fl_str fl_plan_symbol_name(const fl_plan *plan, const fl_symbol *symbol);

/* Borrows from the plan. */
static inline fl_ranges fl_plan_regions_of(const fl_plan *plan, size_t shard) {
    const fl_shard *found = &plan->shards.items[shard];
    if (!found->region_count) {
        return (fl_ranges){0};
    }
    return (fl_ranges){.items = plan->shard_regions.items + found->first_region,
                       .count = found->region_count};
}

/* What lies around `address` in its region, from one function's symbol to the next one's. */
fl_range fl_plan_part_at(const fl_plan *plan, const fl_range *region, uint64_t address);

bool fl_plan_is_in_shard(const fl_plan *plan, uint64_t address, size_t shard);

/* Whether several units describe different functions at this link-time address. */
bool fl_plan_is_contested(const fl_plan *plan, uint64_t address);

/* Reads only headers: a debug map is noted, but counts as debug information only in a plan. */
fl_identity fl_identity_of(const fl_object *object, fl_str name);
