/* Naming frames on the device, from the images that this process has loaded.
 *
 * Not for the crash path: it allocates. A call reads each image's metadata once, in a few
 * milliseconds for a large app, so ask for all frames together. Nothing is kept between calls. */
#pragma once

#include "base/arena.h"
#include "crash/names/place.h"

/* Fills in the answers, with their text in `arena`. A place whose image is not loaded now is named
 * only if a names-only index has it. False when out of memory. */
bool fl_name_places(fl_code_place *places, size_t count, fl_arena *arena);

/* The same for addresses of this run, whose `image`, `path` and `offset` it fills too. A site lies
 * within its instruction: for a return address, it is one less. */
bool fl_name_sites(const uintptr_t *sites, size_t count, fl_code_place *places, fl_arena *arena);
