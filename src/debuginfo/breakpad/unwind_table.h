/* A Breakpad file's STACK records, as the table of debuginfo/stack_records.h. */
#pragma once

#include "base/buffer.h"

/* Malformed records are left out. */
void fl_breakpad_put_unwind_table(fl_buffer *out, fl_bytes file);
