/* What the sources had for one image, and what was tried. */
#pragma once

#include "base/str.h"

typedef enum {
    FL_FETCH_FOUND,
    FL_FETCH_MISSING,
    FL_FETCH_MALFORMED,
    FL_FETCH_FAILED,
    FL_FETCH_TIMED_OUT
} fl_fetch_status;

typedef enum {
    FL_DOWNLOAD_OK,
    FL_DOWNLOAD_NOT_FOUND,
    FL_DOWNLOAD_NO_PERMISSION,
    FL_DOWNLOAD_MALFORMED,
    FL_DOWNLOAD_ERROR,
    FL_DOWNLOAD_TIMED_OUT /* Symbolicator calls this an error too */
} fl_download_status;

typedef struct {
    const char *source;   /* its id */
    const char *location; /* a URI, without credentials */
    fl_download_status download;
    const char *details; /* empty when there are none */
    unsigned features;   /* FL_HAS_... of index/format.h */
    bool has_sources;
    bool is_chosen; /* the result's index was made from it */
} fl_candidate;

typedef struct {
    fl_fetch_status status;
    const char *index_path;  /* or the unwind file's, when found; its contents never change */
    const char *bundle_path; /* of a source bundle, or NULL */
    const fl_candidate *candidates;
    size_t candidate_count;
} fl_fetch_result;
