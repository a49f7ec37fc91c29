/* How a PDB describes x86 stack frames, as the table of debuginfo/stack_records.h. */
#pragma once

#include "base/buffer.h"

/* Appends nothing for a file that has none, or cannot be read. */
void fl_pdb_put_unwind_table(fl_buffer *out, fl_bytes file);
