/* The shapes of all that one DWARF unit defines. */
#pragma once

#include "debuginfo/dwarf/tree.h"
#include "reload/layout/definitions.h"
#include "reload/layout/shape.h"

/* Zero it and set `texts` and `arena`, which gets the names and the parts. */
typedef struct {
    fl_arena *arena;
    bool wants_only_shared_keys; /* which is much quicker */
    fl_texts *texts;             /* gains each file of the unit that it lacks */
    const time_t *built;         /* when the unit was, or NULL for just now */

    uint64_t source_key; /* 0 for a unit that is not described, such as one of Swift */
    fl_shapes shapes;
    fl_definitions definitions;
    bool is_incomplete; /* its types are kept elsewhere, so it gets no shapes */
    bool has_types;     /* false if they were left out, or if it needs none */
} fl_unit_description;

/* The same for every path to one file. */
uint64_t fl_source_key(fl_str folder, fl_str name);

/* Free the description whatever the result. */
bool fl_describe_unit(fl_dwarf_forest *forest, const fl_unit_header *header,
                      fl_unit_description *description, fl_error *error);
void fl_unit_description_free(fl_unit_description *description);
