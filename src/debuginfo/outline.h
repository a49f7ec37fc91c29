/* What a plan must know of a file of debuginfo/format.h before any unit is decoded. */
#pragma once

#include "debuginfo/coverage.h"
#include "object/symbol_table.h"

/* The plan frees all but `state`. */
typedef struct {
    void *state;             /* the format's own */
    size_t unit_count;       /* with none, the object's DWARF sections are read */
    fl_ranges claims;        /* the code that each unit describes; values are from fl_claim */
    fl_ranges code;          /* sorted and disjoint; when empty, the object's code sections */
    fl_symbol_table symbols; /* sorted; they name what no unit does */
    size_t unreadable_count; /* units whose addresses could not be learned */
    bool has_full_names;     /* a symbol never improves on the name that a unit gives */
} fl_outline;
