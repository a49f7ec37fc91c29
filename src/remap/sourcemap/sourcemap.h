/* Source maps: from a position in generated JavaScript to the source that it was made from.
 * Lines and columns count from 0, and columns are in UTF-16 units, as engines count them. */
#pragma once

#include "remap/sourcemap/position.h"

enum { FL_MAX_SOURCEMAP_SIZE = 1 << 30 };

/* `script` is the generated code, which shows where functions are, and may be empty. Neither text
 * is needed afterwards. NULL on failure. */
fl_sourcemap *fl_sourcemap_open(fl_str text, fl_str script, fl_error *error);
void fl_sourcemap_close(fl_sourcemap *map);

/* False where the generated code has no source. Hermes bytecode is line 0, and its offset is the
 * column. */
bool fl_sourcemap_lookup(const fl_sourcemap *map, uint32_t line, uint32_t column,
                         fl_original_position *position);

/* The line of the map at which a RAM bundle's module, which stacks call `ID.js`, starts. */
bool fl_sourcemap_module_line(const fl_sourcemap *map, uint64_t module_id, uint32_t *line);

fl_uuid fl_sourcemap_debug_id(const fl_sourcemap *map);
/* Whether it has Metro's function maps, as those of React Native do. */
bool fl_sourcemap_has_function_maps(const fl_sourcemap *map);
/* About how many bytes it holds. */
size_t fl_sourcemap_memory(const fl_sourcemap *map);
