/* Symbols from a store's indexes alone, so that no debug file is parsed. For one thread. */
#pragma once

#include "base/map.h"
#include "store/open_files.h"
#include "store/provider.h"

typedef struct {
    fl_provider provider;
    const char *store;
    fl_loans loans;
    fl_buffer path;
    /* If set, notes the ids that the store lacks, which are then not looked for again. */
    fl_map *absent;
    /* Gives the slug of the project whose source maps come first. May be NULL. */
    fl_str (*name_project)(void *context);
    void *context;
} fl_store_reader;

fl_store_reader fl_store_reader_of(const char *store, fl_open_files *files);
void fl_store_reader_free(fl_store_reader *reader);
