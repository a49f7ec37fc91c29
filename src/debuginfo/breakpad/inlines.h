/* From a function's INLINE records to its scopes and spans.
 *
 * A record gives its depth and not its parent, and some writers join the records of one call site
 * that have different parents. So nesting is worked out address by address. */
#pragma once

#include "debuginfo/unit_info.h"

enum { FL_BREAKPAD_MAX_DEPTH = 256 };

typedef struct {
    fl_scope call;  /* its parent is that of `scope` */
    uint32_t scope; /* the latest that was made for it */
    uint32_t depth; /* below the limit */
} fl_breakpad_site;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_breakpad_site) sites;
    fl_ranges ranges; /* each value is a position in `sites` */
} fl_breakpad_inlines;

/* Adds the function with this range, whose value is its name, and empties `inlines`. False when
 * out of memory. */
bool fl_breakpad_add_scopes(fl_unit_info *info, fl_range function, fl_breakpad_inlines *inlines);
