/* An image's unwind data, in the form in which the stack walker reads it and an unwind index holds
 * it. Each table stands alone, counts from the image's start and is searched in place. */
#pragma once

#include "base/str.h"

/* Unwind indexes store tables in this order, which is also that of trying them: add to the end. */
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
