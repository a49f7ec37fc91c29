/* The `mappings` of a source map, and its `rangeMappings`. */
#pragma once

#include "remap/sourcemap/model.h"

/* Appends the section's segments, in the order in which they are written. */
bool fl_decode_mappings(fl_sourcemap *map, const fl_map_section *section, fl_str mappings,
                        fl_str ranges, fl_error *error);
