/* What a fetcher is made with. */
#pragma once

#include "store/remote/cache_settings.h"
#include "store/remote/conversion.h"

/* A file that is made from a download, and is the same wherever it is made. */
typedef struct {
    const char *key, *path;
    bool (*make)(void *work); /* at `path` */
    void *work;
    bool (*accepts)(void *work, const char *path); /* what another has made */
} fl_derivation;

/* Either puts another machine's copy at the path, or calls `make`. */
typedef void fl_derived_sharer(void *context, const fl_derivation *derivation);

typedef struct {
    fl_cache_settings cache;
    unsigned cleaning_seconds; /* between clean-ups of the cache; 0 for one at the end */
    fl_converter *convert;
    void *convert_context;
    fl_derived_sharer *share; /* or NULL */
    void *share_context;
    unsigned connect_seconds, silence_seconds, download_seconds;
    uint64_t max_download_size;
    bool requests_may_reach_reserved_addresses, requests_may_read_files;
    const char *allowed_networks; /* reserved ones that requests may reach; see io/address.h */
} fl_fetcher_settings;

/* All but the cache's folder. They convert in this process. */
static inline fl_fetcher_settings fl_default_fetcher_settings(void) {
    return (fl_fetcher_settings){.cache = fl_default_cache_settings(),
                                 .convert = fl_convert_here,
                                 .connect_seconds = 10,
                                 .silence_seconds = 30,
                                 .download_seconds = 600,
                                 .max_download_size = UINT64_C(15) << 30};
}
