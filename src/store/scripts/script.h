/* A generated JavaScript file with its source map, and how one is asked for. */
#pragma once

#include "base/arena.h"
#include "io/zip_directory.h"
#include "remap/sourcemap/sourcemap.h"
#include "store/attachment.h"
#include "store/fetch_result.h"

/* A script or a map: a file of its own, or one in an artifact bundle. */
typedef struct {
    fl_attached_file file; /* the bundle, for one that has a `member` */
    fl_zip_member member;
    fl_str url;  /* for a file of its own, its path */
    fl_str link; /* from a script to its map, or from a map to its script */
    bool is_map, holds_map, was_named;
    bool is_incidental; /* it only lies beside a report */
} fl_artifact;

typedef struct {
    fl_uuid id; /* its debug id, if it has one */
    fl_str url, release, dist;
    fl_str project; /* its slug, where an upload or the inbox knows one */
} fl_script_label;

typedef struct {
    fl_script_label label;
    const fl_artifact *code;     /* or NULL */
    const fl_artifact *map_file; /* NULL when the code holds its map */

    /* Once it has been opened, it has a map or a problem. */
    fl_sourcemap *map;
    fl_buffer text; /* of the code; may be empty */
    const char *problem;
} fl_script;

typedef struct {
    fl_script_label label;
    bool takes_any; /* the one map that the user gave will do, whatever its name */
} fl_script_query;

typedef enum { FL_BY_DEBUG_ID, FL_BY_RELEASE, FL_BY_FILE_NAME, FL_BY_GUESS } fl_script_match;

typedef struct {
    const fl_script *script; /* opened, or NULL */
    fl_script_match match;
    const fl_script *rival; /* one of several that fit equally well, so that none was chosen */
    const fl_fetch_result *fetched; /* NULL unless a source was asked and nothing else serves */
} fl_script_finding;

static inline const fl_artifact *fl_script_map_holder(const fl_script *script) {
    return script->map_file ? script->map_file : script->code;
}

/* 0 when the offered script is another, or from another build. More is better. */
size_t fl_script_fit(const fl_script_label *wanted, const fl_script_label *offered);
fl_script_match fl_script_match_of(const fl_script_label *wanted, const fl_script_label *found);

/* These append. Errors name the file. */
bool fl_artifact_read(const fl_artifact *artifact, fl_zip_bookmark *bookmark, fl_buffer *text,
                      fl_error *error);
bool fl_script_read(const fl_script *script, fl_buffer *code, fl_buffer *map, fl_error *error);

/* Gives NULL on failure. */
fl_sourcemap *fl_script_parse(const fl_script *script, fl_str code, fl_str map, fl_error *error);

/* Does nothing the second time. A problem's text goes to `arena`. */
void fl_script_open(fl_script *script, fl_arena *arena);
void fl_script_close(fl_script *script);
