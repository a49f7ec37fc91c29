/* Where a map itself says that the functions of its sources are. These lists only add names, so a
 * damaged one is used as far as it is sound. Each function is false when out of memory. */
#pragma once

#include "io/json.h"
#include "remap/sourcemap/model.h"

/* Metro's `x_facebook_sources`. */
bool fl_decode_function_maps(fl_sourcemap *map, const fl_map_section *section, fl_json metadata);

/* The `scopes` field that is proposed for the standard. */
bool fl_decode_scopes(fl_sourcemap *map, const fl_map_section *section, fl_str scopes);
