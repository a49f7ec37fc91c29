/* The unwind sections of Mach-O and ELF files, as tables that need nothing else of their file.
 * docs/stack-walking.md specifies them. */
#pragma once

#include "base/buffer.h"
#include "index/unwind.h"
#include "object/model.h"

/* Fills the buffers of the kinds that the object has. */
void fl_put_frame_tables(fl_buffer tables[FL_UNWIND_KIND_COUNT], const fl_object *object);
