/* One signed request to a bucket, with its retries. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "io/http_client.h"
#include "io/s3/options.h"

#include <pthread.h>

struct fl_bucket {
    fl_bucket_options options; /* with no NULL; a prefix ends with a slash */
    atomic_bool is_cancelled;
    pthread_mutex_t lock; /* guards `idle` */
    FL_VEC(fl_connections) idle;
    fl_arena arena;
};

typedef struct {
    const char *method; /* NULL for GET */
    const char *name;   /* NULL for the bucket itself */
    /* Encoded, sorted and with an `=` in each part: older libcurls sign it as it stands. */
    const char *query;
    fl_str body;
    const char *result;       /* what the answer must hold to be a success; may be NULL */
    unsigned silence_seconds; /* 0 for the usual */
    uint64_t max_size;        /* of the answer, or 0 */
    const char *path;         /* takes the body of a success, in place of `answer` */

    fl_buffer answer, etag;
} fl_s3_request;

fl_object_status fl_s3_send(fl_bucket *bucket, fl_s3_request *request, fl_error *error);
void fl_s3_request_free(fl_s3_request *request);

/* Sends and frees it. */
bool fl_s3_order(fl_bucket *bucket, fl_s3_request request, fl_error *error);

/* Puts the object's address before the message. */
bool fl_s3_fail_in(const fl_bucket *bucket, const char *name, fl_error *error);
