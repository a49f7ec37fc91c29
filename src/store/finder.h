/* Symbols by id, from the paths that were named and then the usual places. Thread-safe. */
#pragma once

#include "store/bundle_shelf.h"
#include "store/mappings.h"
#include "store/open_files.h"
#include "store/provider.h"
#include "store/unwind_shelf.h"

typedef struct {
    fl_provider provider;
    pthread_mutex_t lock;
    fl_catalog catalog;
    fl_places places;
    fl_bundle_shelf source_bundles;
    fl_unwind_shelf unwind_tables;
    fl_mapping_shelf mappings;
    size_t given_mapping_count;
    fl_open_files stored_files;
    fl_loans loans; /* of those */
    bool uses_places;
    bool omits_source_bundles; /* for output with no place for source; set it before any search */
} fl_finder;

void fl_finder_init(fl_finder *finder);
void fl_finder_free(fl_finder *finder);

bool fl_finder_add_path(fl_finder *finder, const char *path, fl_error *error);
void fl_finder_add_bundles_in(fl_finder *finder, const char *folder);
/* `store` is NULL for the default one. */
bool fl_finder_use_places(fl_finder *finder, const char *store, fl_error *error);
