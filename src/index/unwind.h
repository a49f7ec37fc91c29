/* An image's unwind data, in the form in which the stack walker reads it and an unwind file holds
 * it. Each table stands alone, counts from the image's start and is searched in place. */
#pragma once

#include "base/str.h"

/* Unwind files store tables in this order, which is also that of trying them: add to the end. */
typedef enum {
    FL_UNWIND_COMPACT,
    FL_UNWIND_EH_FRAME,
    FL_UNWIND_DEBUG_FRAME,
    FL_UNWIND_ARM_EXIDX,
    FL_UNWIND_PE,
    FL_UNWIND_PDB,
    FL_UNWIND_BREAKPAD,
    FL_UNWIND_KIND_COUNT
} fl_unwind_kind;

typedef struct {
    fl_bytes of[FL_UNWIND_KIND_COUNT]; /* any may be empty */
} fl_unwind_tables;

static inline bool fl_has_unwind_tables(const fl_unwind_tables *tables) {
    size_t size = 0;
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        size += tables->of[kind].len;
    }
    return size > 0;
}

/* An image's files each have some kinds. Of two tables of a kind, the larger is kept.
 * Returns whether `tables` changed. */
static inline bool fl_unwind_tables_join(fl_unwind_tables *tables, const fl_unwind_tables *more) {
    bool has_changed = false;
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        if (more->of[kind].len > tables->of[kind].len) {
            tables->of[kind] = more->of[kind];
            has_changed = true;
        }
    }
    return has_changed;
}
