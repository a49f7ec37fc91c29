#pragma once

#include "store/listing.h"

typedef struct {
    const char *store;
    const char *const *paths;
    size_t path_count;
    unsigned threads; /* 0 for all cores */
    /* Stores the files too, and indexes an image from no others than those given and stored. */
    bool keeps_originals;
    uint64_t max_unpacked_size; /* of all archives together; 0 leaves only each one's own limit */
    /* Called by one thread at a time, at the start and after each image. May be NULL. */
    void (*show_progress)(void *context, size_t done, size_t total);
    void *context;
} fl_import_request;
