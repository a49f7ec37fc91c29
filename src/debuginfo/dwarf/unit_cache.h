/* One thread's open units and compiled abbreviation tables. A zeroed cache is empty. */
#pragma once

#include "base/map.h"
#include "debuginfo/dwarf/entries.h"

typedef struct {
    fl_arena arena;
    FL_VEC(const fl_abbreviations *) tables;
    FL_VEC(const fl_dwarf_unit *) referenced_units;
    fl_map table_numbers, unit_numbers; /* positions in those two, from 1 */
    fl_abbreviation_compiler compiler;
    bool reads_only_roots; /* set by a user that reads no other entry of a unit */
    bool out_of_memory;
} fl_unit_cache;

/* Opens the unit to be decoded and reads its first entry. Units given out earlier may be gone
 * afterwards. False when the unit is empty or damaged, or memory ran out. */
bool fl_unit_cache_open(fl_unit_cache *cache, const fl_dwarf *dwarf, const fl_unit_header *header,
                        fl_dwarf_unit *unit, fl_dwarf_entry *root);

/* The unit that a reference from `from` leads into, or NULL. */
const fl_dwarf_unit *fl_unit_cache_follow(fl_unit_cache *cache, const fl_dwarf_unit *from,
                                          fl_dwarf_reference reference);

void fl_unit_cache_free(fl_unit_cache *cache);
