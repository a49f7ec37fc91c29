/* Scripts and maps that have been seen, each script paired with its map. The owner guards it.
 * A zeroed one is empty. */
#pragma once

#include "store/scripts/script.h"

typedef struct {
    FL_VEC(fl_artifact *) unpaired;
    FL_VEC(fl_script *) scripts;
    FL_VEC(fl_bytes) mappings; /* of the bundles */
    fl_arena arena;
    bool out_of_memory;
} fl_script_shelf;

void fl_script_shelf_free(fl_script_shelf *shelf);

/* Copies the artifact and its text. */
void fl_script_shelf_add(fl_script_shelf *shelf, fl_artifact artifact);

/* Makes scripts of the artifacts that were added since the last call. They get the release,
 * distribution and project of `build`. */
void fl_script_shelf_pair(fl_script_shelf *shelf, fl_script_label build);

/* The script that fits best, not yet opened, or NULL. `*rival` is set when another fits as well. */
fl_script *fl_script_shelf_best(const fl_script_shelf *shelf, const fl_script_label *wanted,
                                const fl_script **rival);

fl_script_finding fl_script_shelf_find(fl_script_shelf *shelf, const fl_script_query *query);
