/* Source maps: from a position in generated JavaScript to the source that it was made from.
 * Lines and columns count from 0, and columns are in UTF-16 units, as engines count them. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"

enum { FL_MAX_SOURCEMAP_SIZE = 1 << 30 };

/* Never changes once open, so threads may share one. */
typedef struct fl_sourcemap fl_sourcemap;

typedef struct {
    fl_str path;     /* with the map's `sourceRoot`; empty when the map names none */
    fl_str content;  /* empty when the map does not hold it */
    bool is_ignored; /* on the ignore list: not the app's own code */
} fl_sourcemap_source;

typedef enum {
    FL_SCOPE_UNKNOWN, /* outside all functions, or nothing says where those are */
    FL_SCOPE_ANONYMOUS,
    FL_SCOPE_NAMED
} fl_scope_kind;

/* Lives as long as its map. */
typedef struct {
    const fl_sourcemap_source *source;
    uint32_t line, column;
    fl_str name; /* of the identifier there: at a call, the callee's */
    fl_scope_kind scope;
    fl_str function; /* the original name of a named scope */
} fl_original_position;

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
/* The name of the generated file, if the map gives it. */
fl_str fl_sourcemap_file(const fl_sourcemap *map);
/* Whether it has Metro's function maps, as those of React Native do. */
bool fl_sourcemap_has_function_maps(const fl_sourcemap *map);
/* About how many bytes it holds. */
size_t fl_sourcemap_memory(const fl_sourcemap *map);
