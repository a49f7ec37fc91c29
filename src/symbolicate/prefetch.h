#pragma once

#include "symbolicate/image_map.h"

enum { FL_PREFETCH_BATCH = 64 };

/* Starts to bring in what the lookups of up to a batch of placed frames will read: parts of
 * indexes, and the shards of debug files. */
void fl_prefetch_frames(fl_image_map *map, const fl_frame *frames, size_t count);

/* The same for up to a batch of offsets in one image, which it overwrites. */
void fl_prefetch_offsets(const fl_symbols *symbols, uint64_t *offsets, size_t count);
