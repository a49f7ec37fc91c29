/* Where the scripts of a /symbolicate-js request came from, with the web as the last resort. */
#pragma once

#include "store/search.h"
#include "symbolicate/javascript/position.h"

typedef struct {
    fl_search *search;
    fl_json settings;
    bool knows_web, may_scrape;
    uint64_t deadline; /* in steady milliseconds */
    size_t scraped_count;
    fl_buffer origins, bundles, attempts;
    fl_map listed_bundles;
} fl_js_provenance;

fl_js_provenance fl_js_provenance_of(fl_search *search, fl_json request, unsigned seconds);

/* Scrapes a script that was not found, if that is allowed, and records the outcome once. */
void fl_js_trace_script(fl_js_provenance *provenance, fl_js_script *script);

/* Appends `used_artifact_bundles` and `scraping_attempts`, and frees the rest. */
void fl_js_provenance_finish(fl_js_provenance *provenance, fl_buffer *out);

/* The members of a frame's `data` that say how its map was found. */
void fl_put_js_map_origin(fl_buffer *out, const fl_js_script *script);

/* Symbolicator's error for a script with no map, or NULL if it was had and links to none. */
const char *fl_js_lack_of(const fl_js_script *script);
