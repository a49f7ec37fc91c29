/* Where debug files lie when nobody names them: the store, Xcode's folders and the system's. */
#pragma once

#include "store/device_support.h"

/* What a report says about an image. */
typedef struct {
    fl_uuid id;
    uint32_t age;
    fl_str code_id; /* in hexadecimal; for ELF, the whole build id */
    fl_str name, path;
    bool is_elf;
} fl_image_query;

typedef struct {
    const char *store, *xcode;
    fl_device_support devices;
    bool has_searched_xcode;
    fl_arena arena;
} fl_places;

/* `store` is NULL for the default one. */
bool fl_places_init(fl_places *places, const char *store, fl_error *error);
void fl_places_free(fl_places *places);

/* Adds to the catalog whatever may describe the image. */
void fl_places_search(fl_places *places, const fl_image_query *query, fl_catalog *catalog);

/* Adds the store's images of this name, and perhaps others. */
void fl_places_search_named(const fl_places *places, fl_str name, fl_catalog *catalog);

/* Adds the store's source bundle for an image, whose symbols may have come from elsewhere. */
void fl_places_search_source_bundle(const fl_places *places, fl_uuid id, fl_catalog *catalog);

/* Adds the dSYMs and archives that lie directly in a folder. */
void fl_search_for_bundles(const char *folder, fl_catalog *catalog);
