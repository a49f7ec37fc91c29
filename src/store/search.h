/* One input's search for symbols: what is at hand, and then the sources. For one thread.
 *
 * Finding never waits. An image that takes a download is noted, and sets `awaits_fetch`; the caller
 * then fetches all such images at once, and symbolicates again. */
#pragma once

#include "store/open_files.h"
#include "store/provider.h"
#include "store/remote/fetcher.h"

enum { FL_MAX_SOUGHT_IMAGES = 4096 };

typedef struct {
    fl_provider *local;
    fl_open_files *files;
    fl_fetcher *fetcher; /* may be NULL when there are no sources */
    const fl_sources *sources;
    fl_str scope;
    bool wants_bundles;
    bool wants_scripts; /* the sources are Sentry's artifact lookup */
} fl_search_plan;

typedef struct {
    fl_provider provider;
    fl_search_plan plan;
    fl_map results;                 /* by image */
    FL_VEC(fl_remote_image) wanted; /* in `results` too, but not yet fetched */
    fl_loans loans;
    fl_arena arena;
} fl_search;

/* Borrows all that the plan points to. */
fl_search fl_search_of(fl_search_plan plan);
void fl_search_free(fl_search *search);

/* Waits at most `seconds`. False when out of memory. */
bool fl_search_fetch(fl_search *search, unsigned seconds);

/* Scrapes a script and its map, and unlike the rest waits for them. `site` has one source. */
fl_script_finding fl_search_web(fl_search *search, const fl_sources *site, fl_str url,
                                unsigned seconds);
