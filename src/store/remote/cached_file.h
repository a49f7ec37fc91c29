/* One file of a source, through the cache's layers: only what they lack is downloaded or made. */
#pragma once

#include "store/remote/cache.h"
#include "store/remote/channel.h"

typedef enum {
    FL_WANT_INDEX,
    FL_WANT_FILE,
    FL_WANT_BUNDLE, /* the file, once it has been read through without harm */
    FL_WANT_SUPPLEMENT_ID,
    FL_WANT_LISTING,
    FL_WANT_UNWIND
} fl_want;

typedef struct {
    fl_want want;
    const char *address, *location; /* see location.h */
    fl_str scope;
    fl_uuid id;            /* of the image to index */
    const char *companion; /* see conversion.h */
} fl_file_request;

typedef struct {
    fl_download_status status;
    fl_error details;   /* unless it is ok */
    fl_cache_path path; /* of the index or the file */
    unsigned features;  /* of the index */
    fl_buffer text;     /* a listing or a supplement's id, which the caller frees */
} fl_cached_file;

/* False when the cache does not know, and the channel may ask nothing else. */
bool fl_cached_file_get(const fl_channel *channel, const fl_file_request *request,
                        fl_cached_file *file);
