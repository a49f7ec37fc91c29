/* The part of a text report that is the same whichever mail it was pasted into. */
#pragma once

#include "base/buffer.h"
#include "report/report.h"

/* From its header to its last image, where it has those, and without a reply's quoting. */
void fl_put_own_text(fl_buffer *out, const fl_report *report);
