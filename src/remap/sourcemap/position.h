/* What a lookup in a source map gives. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"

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
