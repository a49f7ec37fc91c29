/* A script and its map that are fetched one by one, and cached together as an artifact bundle. */
#pragma once

#include "store/remote/cached_file.h"
#include "store/remote/findings.h"
#include "store/scripts/script.h"

typedef struct {
    const fl_channel *channel;
    const fl_search_goal *goal;
    fl_findings *findings;
    fl_script_label label;
} fl_script_search;

typedef struct {
    fl_cached_file file;
    fl_str location; /* lasts as long as the findings */
    fl_str link;     /* to a script's map, if something other than its text says so */
} fl_script_part;

/* False when the cache does not know, and the channel may ask nothing else. */
typedef bool fl_script_part_getter(const fl_script_search *search, fl_str url,
                                   fl_script_part *part);

/* Adds a candidate for the script, and one for the map if the script links to one. `method` is the
 * details of those that were had. Returns as `get` does. */
bool fl_search_script_pair(const fl_script_search *search, fl_script_part_getter *get,
                           const char *method);

/* Makes the file at `path` what was found, with the last candidate as its origin. */
void fl_choose_script_bundle(fl_findings *findings, const char *path);
void fl_add_script_candidate(fl_findings *findings, fl_str location, fl_download_status status,
                             fl_str details);
