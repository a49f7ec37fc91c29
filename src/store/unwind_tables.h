/* Getting the unwind tables out of a debug file. */
#pragma once

#include "base/buffer.h"
#include "index/unwind.h"
#include "store/debug_file.h"

typedef struct {
    fl_unwind_tables tables; /* which point into the buffers */
    fl_buffer buffers[FL_UNWIND_KIND_COUNT];
} fl_made_tables;

/* What is damaged is left out, so this fails only for lack of memory. Free the tables whatever the
 * result. They do not borrow the file. */
bool fl_tables_make(fl_made_tables *made, const fl_debug_file *file, fl_error *error);
void fl_made_tables_free(fl_made_tables *made);
