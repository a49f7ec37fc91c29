/* Giving the threads of a dump the frames above their first. */
#pragma once

#include "symbolicate/image_map.h"

/* Also sets the `unwind_status` of the images that it meets. Sets the report's `failure` when out
 * of memory. */
void fl_walk_stacks(fl_image_map *map);
