/* Where a bucket is, and what a request for an object can come to. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *endpoint; /* a URL; NULL or empty for Amazon's in `region` */
    const char *bucket;
    const char *region;                  /* NULL or empty for us-east-1 */
    const char *prefix;                  /* a folder that every name lies in; may be NULL */
    const char *access_key, *secret_key; /* without them, requests are not signed */
} fl_bucket_options;

typedef struct fl_bucket fl_bucket;

/* The error is set for all but the first. */
typedef enum { FL_OBJECT_FOUND, FL_OBJECT_MISSING, FL_OBJECT_FAILED } fl_object_status;
