/* Where symbolication gets an image's symbols. What one gives lives as long as it does. */
#pragma once

#include "index/unwind.h"
#include "store/fetch_result.h"
#include "store/mapping_finding.h"
#include "store/places.h"
#include "store/remote/paths.h"
#include "store/scripts/script.h"
#include "store/source_bundle.h"

typedef struct {
    fl_symbols *symbols;
    fl_source_bundle *bundle;       /* or NULL */
    const fl_fetch_result *fetched; /* NULL unless sources were asked */
    bool is_from_source;            /* the symbols are theirs */
    bool is_malformed;              /* a file with the id cannot be used */
    /* For warnings: that file, or else one with only the name. */
    fl_catalog_entry *unusable, *namesake;
} fl_finding;

typedef struct {
    fl_unwind_tables tables;
    const fl_fetch_result *fetched; /* NULL unless sources were asked */
    bool is_malformed;
} fl_unwind_finding;

typedef struct fl_provider fl_provider;
struct fl_provider {
    /* Without `remote`, no source is asked. */
    fl_finding (*find)(fl_provider *self, const fl_image_query *query,
                       const fl_remote_image *remote);
    /* Likewise, for walking a dump's stacks. */
    fl_unwind_finding (*find_unwind)(fl_provider *self, const fl_image_query *query,
                                     const fl_remote_image *remote);
    /* For an image with no id. Stores the symbols of up to `capacity` different builds and
     * architectures that have this name, and returns how many it stored. */
    size_t (*find_named)(fl_provider *self, fl_str name, fl_symbols **found, size_t capacity);
    fl_script_finding (*find_script)(fl_provider *self, const fl_script_query *query);
    /* By UUID or R8 id. With none, or one that nothing has, the result may be a guess. */
    fl_mapping_finding (*find_mapping)(fl_provider *self, fl_uuid id);
    bool has_sources;
    bool awaits_fetch; /* what it has said is not final */
};
