/* Reading lists of symbol sources. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "io/json.h"
#include "store/remote/source_fields.h"

enum { FL_MAX_SOURCES = 100 };

/* In order of preference. A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_source) list;
    fl_arena arena;
} fl_sources;

void fl_sources_free(fl_sources *sources);

/* Adds an array of sources, and copies what it keeps. Errors name the source and the field. */
bool fl_sources_add_json(fl_sources *sources, fl_json array, fl_source_owner owner,
                         fl_error *error);

/* Likewise, for one that stands alone. */
bool fl_sources_add_one(fl_sources *sources, fl_json json, fl_source_owner owner, fl_error *error);

/* Adds one of the operator's, written `[LAYOUT+]URL` or `[LAYOUT+]FOLDER`, as in
 * `debuginfod+https://example.org/buildid`. The layout is `unified` unless it is named. */
bool fl_sources_add_url(fl_sources *sources, const char *text, fl_error *error);
