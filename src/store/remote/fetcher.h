/* Indexes and source bundles from symbol sources, through the cache. Thread-safe.
 *
 * Each source has threads of its own, so a slow one holds up only those who need it. */
#pragma once

#include "store/fetch_result.h"
#include "store/remote/fetch_settings.h"
#include "store/remote/source.h"

typedef struct fl_fetcher fl_fetcher;

/* Copies the settings. NULL when out of memory. */
fl_fetcher *fl_fetcher_create(const fl_fetcher_settings *settings);
/* Cancels downloads, and makes every call that waits, now or later, return. */
void fl_fetcher_stop(fl_fetcher *fetcher);
/* Stops it too. No other call may be under way. */
void fl_fetcher_destroy(fl_fetcher *fetcher);

typedef struct {
    const fl_sources *sources;
    fl_str scope; /* the part of the cache for sources that are not public; empty is "global" */
    bool wants_bundles;
    fl_arena *arena; /* that results are put in */
} fl_fetch_request;

/* Answers from the caches, without waiting for any source. False when it takes a fetch. */
bool fl_fetcher_peek(fl_fetcher *fetcher, const fl_fetch_request *request,
                     const fl_remote_image *image, fl_fetch_result *result);

/* Fetches the images side by side, and waits at most `seconds`; what is unfinished then has timed
 * out, and goes on for the next caller. Use these results: a later peek may ask for a fetch again.
 * False when out of memory. */
bool fl_fetcher_fetch(fl_fetcher *fetcher, const fl_fetch_request *request,
                      const fl_remote_image *images, size_t count, unsigned seconds,
                      fl_fetch_result *results);

/* Waits for the file itself, unpacked, from the first source that has it. Gives its path, to be
 * opened at once, or NULL. See fl_parse_symstore_path. */
const char *fl_fetcher_fetch_file(fl_fetcher *fetcher, const fl_fetch_request *request,
                                  fl_file_type type, const fl_remote_image *image,
                                  unsigned seconds);

/* Others may keep files in the cache too, if they tell how much they add. */
const fl_cache_settings *fl_fetcher_cache(const fl_fetcher *fetcher);
void fl_fetcher_note_cached(fl_fetcher *fetcher, uint64_t size);

typedef struct {
    uint64_t cache_hits, downloads, downloaded_bytes, misses, failures, conversions, evictions;
    uint64_t cache_bytes, fetches_under_way; /* these two also fall */
} fl_fetcher_counts;

fl_fetcher_counts fl_fetcher_count(fl_fetcher *fetcher);
