/* The JSON of a source map, checked as ECMA-426 says. */
#pragma once

#include "io/json.h"
#include "remap/sourcemap/model.h"

/* Fills an empty map. Its segments are not yet sorted. */
bool fl_sourcemap_decode(fl_sourcemap *map, fl_json root, fl_error *error);
