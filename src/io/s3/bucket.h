/* Objects in an S3 bucket. Thread-safe; each call waits on the network, and tries again twice after
 * a passing fault. Errors name the object, and never a key pair. */
#pragma once

#include "io/s3/options.h"

/* Copies the options, and asks nothing of the network. NULL on failure. */
fl_bucket *fl_bucket_open(const fl_bucket_options *options, fl_error *error);
/* Makes every call, now or later, fail within a second. */
void fl_bucket_cancel(fl_bucket *bucket);
void fl_bucket_close(fl_bucket *bucket); /* takes NULL too */

/* Whether the bucket is there and may be listed. */
bool fl_bucket_check(fl_bucket *bucket, fl_error *error);

/* An object appears whole or not at all. A large one is sent in parts. */
bool fl_bucket_put(fl_bucket *bucket, const char *name, fl_str contents, fl_error *error);
bool fl_bucket_put_file(fl_bucket *bucket, const char *name, const char *path, fl_error *error);

/* Appends the object, unless it is larger than `max_size`. */
fl_object_status fl_bucket_get(fl_bucket *bucket, const char *name, uint64_t max_size,
                               fl_buffer *contents, fl_error *error);
/* The file appears whole or not at all. */
fl_object_status fl_bucket_get_file(fl_bucket *bucket, const char *name, const char *path,
                                    fl_error *error);

/* An object that is not there is no failure. */
bool fl_bucket_delete(fl_bucket *bucket, const char *name, fl_error *error);

typedef struct {
    const char *name; /* lasts for the visit */
    uint64_t size;
    uint64_t written_at; /* in seconds since 1970 */
} fl_bucket_entry;

/* Returns false to stop, which is no failure. It may use the bucket. */
typedef bool fl_bucket_visitor(void *context, const fl_bucket_entry *entry);

/* Visits the names that start with `start`. */
bool fl_bucket_list(fl_bucket *bucket, const char *start, fl_bucket_visitor *visit, void *context,
                    fl_error *error);
