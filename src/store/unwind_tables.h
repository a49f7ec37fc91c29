/* Getting the unwind tables out of a debug file. */
#pragma once

#include "base/buffer.h"
#include "index/unwind.h"
#include "store/debug_file.h"

/* Fills the buffer of each kind of table that the file has. What is damaged is left out; a lack of
 * memory marks the buffer. */
void fl_put_unwind_tables(fl_buffer tables[FL_UNWIND_KIND_COUNT], const fl_debug_file *file);
