#pragma once

#include "base/buffer.h"
#include "object/model.h"

/* Appends the table that docs/windows.md describes, or nothing for a file without the data. */
void fl_pe_put_unwind_table(fl_buffer *out, const fl_object *object);
