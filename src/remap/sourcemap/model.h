/* A source map once it is decoded. An indexed map's sections are joined into one list. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "remap/sourcemap/position.h"

enum { FL_MAX_SEGMENTS = 1 << 26, FL_MAX_SOURCES = 1 << 20, FL_NO_INDEX = INT32_MAX };

/* A line and a column, as one number that sorts as they do. */
typedef uint64_t fl_text_key;

static inline fl_text_key fl_text_key_of(uint64_t line, uint64_t column) {
    return line << 32 | column;
}

static inline uint32_t fl_key_line(fl_text_key key) {
    return (uint32_t)(key >> 32);
}

static inline uint32_t fl_key_column(fl_text_key key) {
    return (uint32_t)key;
}

/* Reaches as far as the next one or, unless it is a range, the end of its line. */
typedef struct {
    fl_text_key generated;
    uint32_t source; /* or FL_NO_INDEX, as is the name */
    uint32_t line, column;
    uint32_t name : 31;
    uint32_t is_range : 1; /* it maps character by character */
} fl_segment;

/* The innermost function from here to the next change. */
typedef struct {
    fl_text_key start;
    fl_scope_kind kind;
    uint32_t name;
} fl_scope_change;

typedef struct {
    fl_sourcemap_source file;
    size_t first_scope, scope_count; /* in `original_scopes` */
} fl_mapped_source;

struct fl_sourcemap {
    fl_arena arena;
    FL_VEC(fl_segment) segments;
    FL_VEC(fl_text_key) signposts; /* the start of every FL_SIGNPOST_SPACINGth segment */
    FL_VEC(fl_mapped_source) sources;
    FL_VEC(fl_str) names;
    FL_VEC(fl_scope_change) original_scopes;
    FL_VEC(fl_scope_change) generated_scopes;
    FL_VEC(uint32_t) scopes_passed; /* how many of those start by each signpost, and in all */
    FL_VEC(uint32_t) module_lines;
    fl_uuid debug_id;
    size_t roots_size; /* of `sourceRoot`, counted once for each source */
    bool has_function_maps;
};

enum { FL_SIGNPOST_SPACING = 16 };

/* Where a plain map, which may be a section of another, lies in the whole. */
typedef struct {
    fl_text_key offset;
    size_t first_source, source_count;
    size_t first_name, name_count;
} fl_map_section;

/* False when out of memory. */
static inline bool fl_sourcemap_add_name(fl_sourcemap *map, fl_str name) {
    fl_str copy = fl_arena_str(&map->arena, name);
    return copy.ptr && fl_vec_push(&map->names, copy);
}

/* The last segment that starts at or before `key`, or NULL. */
const fl_segment *fl_sourcemap_segment_at(const fl_sourcemap *map, fl_text_key key);
