/* Finding out what some paths, or the store, hold. */
#pragma once

#include "store/listing.h"

typedef FL_VEC(const fl_catalog_entry *) fl_catalog_entries;

/* Scans the paths, and lists each that holds nothing usable. `images` gets the best entry for each
 * id, and each entry that has none. False when out of memory. */
bool fl_listing_gather(fl_listing *listing, fl_catalog *catalog, const char *const *paths,
                       size_t count, fl_catalog_entries *images);

/* Opens an entry for one use, which needs it to have an id. Errors name the file. */
fl_symbols *fl_listing_load(const fl_catalog_entry *entry, fl_load_options options,
                            fl_error *error);

/* Lists every image and source bundle in the paths, and every file that cannot be used. */
void fl_list_files(fl_listing *listing, const char *const *paths, size_t count);

/* Lists the best file for each id, and every file that cannot be used. */
bool fl_list_store(fl_listing *listing, const char *store, fl_error *error);
