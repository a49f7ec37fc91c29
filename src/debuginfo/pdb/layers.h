/* Building a unit's scopes and rows from lines that lie over each other.
 *
 * A PDB does not say where a call was inlined from. Instead a procedure has lines for all its code,
 * and each inline site lays its own over those of its caller: what lies beneath is the call. */
#pragma once

#include "debuginfo/pdb/addresses.h"
#include "debuginfo/unit_info.h"

typedef struct {
    uint32_t scope, file, line;
} fl_pdb_mark;

/* Neighbours in `pieces`, which are sorted and disjoint: one procedure's or inline site's code. */
typedef struct {
    size_t first, end;
} fl_pdb_layer;

/* A zeroed one is ready. Its memory is kept between modules. */
typedef struct {
    fl_unit_info *info;
    fl_ranges pieces; /* each value is a position in `marks` */
    FL_VEC(fl_pdb_mark) marks;
    size_t limit; /* of pieces; past it the unit is damaged */
    fl_ranges visible;
} fl_pdb_layers;

void fl_pdb_layers_start(fl_pdb_layers *layers, fl_unit_info *info, size_t limit);
void fl_pdb_layers_free(fl_pdb_layers *layers);

/* All are false when out of memory. Ranges are sorted and disjoint, and lines as in lines.h. */
bool fl_pdb_lay_procedure(fl_pdb_layers *layers, uint32_t name, const fl_ranges *code,
                          const fl_ranges *lines, fl_pdb_layer *layer);
bool fl_pdb_lay_site(fl_pdb_layers *layers, uint32_t name, fl_pdb_layer caller,
                     const fl_ranges *lines, fl_pdb_layer *layer);

/* Gives the unit the spans and rows of what lies on top. */
bool fl_pdb_layers_finish(fl_pdb_layers *layers, const fl_pdb_addresses *addresses);
