/* What a search of one source is after, and what it has found. */
#pragma once

#include "store/remote/channel.h"

typedef struct {
    fl_remote_image image;
    fl_str scope; /* empty for a public source */
    bool wants_bundle;
    bool wants_raw_file; /* of `raw_type`, in place of an index */
    fl_file_type raw_type;
} fl_search_goal;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_candidate) candidates; /* without their source's id */
    const char *path;                /* of the best index or the raw file, or NULL */
    size_t best;                     /* the candidate that `path` is from */
    const char *bundle_path;
    fl_fetch_status trouble; /* why there is no path */
    fl_arena arena;
} fl_findings;
