/* Frames with no address, resolved through their runtime's maps.
 *
 * A runtime's resolver gives each of its frames the image that stands for the map, and sets that
 * image's `status` and, if the map was found, FL_HAS_DEBUG_INFO. So this comes before the report's
 * image map is made. */
#pragma once

#include "report/report.h"
#include "store/provider.h"

/* Appends a line to `warnings` for each map that is lacking. */
void fl_remap(fl_report *report, fl_provider *provider, fl_buffer *warnings);
