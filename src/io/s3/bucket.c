#include "io/s3/bucket.h"

#include "io/s3/amazon.h"
#include "io/s3/request.h"

/* A refusal's body counts towards a request's limit too. */
enum { ROOM_FOR_A_REFUSAL = 64 << 10 };

static const char *copy_of(fl_arena *arena, fl_str text, const char *ending) {
    while (fl_str_ends(text, "/")) {
        text = fl_str_drop_last(text, 1);
    }
    return fl_arena_printf(arena, "%.*s%s", FL_STR_ARG(text), text.len ? ending : "").ptr;
}

static bool copy_options(fl_bucket *bucket, const fl_bucket_options *given) {
    fl_arena *arena = &bucket->arena;
    fl_bucket_options *own = &bucket->options;
    fl_str prefix = fl_str_of(given->prefix ? given->prefix + strspn(given->prefix, "/") : NULL);
    return (own->region =
                copy_of(arena, fl_str_or(fl_str_of(given->region), FL_STR("us-east-1")), "")) &&
           (own->endpoint = copy_of(
                arena,
                fl_str_or(fl_str_of(given->endpoint), fl_s3_usual_endpoint(arena, own->region)),
                "")) &&
           (own->bucket = copy_of(arena, fl_str_of(given->bucket), "")) &&
           (own->prefix = copy_of(arena, prefix, "/")) &&
           (own->access_key = fl_arena_str(arena, fl_str_of(given->access_key)).ptr) &&
           (own->secret_key = fl_arena_str(arena, fl_str_of(given->secret_key)).ptr);
}

static bool check_options(const fl_bucket_options *options, fl_error *error) {
    if (!*options->bucket || strpbrk(options->bucket, "/: ")) {
        return fl_fail(error, "the S3 bucket must be a name alone, such as `faultline`");
    }
    if (strpbrk(options->region, " /\\:@?#\r\n")) {
        return fl_fail(error, "the S3 region must be a name, such as `eu-west-1`");
    }
    if (!fl_is_http_url(fl_str_of(options->endpoint)) || strpbrk(options->endpoint, "@?#")) {
        return fl_fail(error,
                       "the S3 endpoint must be an http or https URL, with no user or query");
    }
    return !*options->access_key == !*options->secret_key ||
           fl_fail(error, "the S3 access key and secret key must be given together");
}

fl_bucket *fl_bucket_open(const fl_bucket_options *options, fl_error *error) {
    fl_bucket *bucket = calloc(1, sizeof *bucket);
    if (!bucket) {
        fl_fail_memory(error);
        return NULL;
    }
    pthread_mutex_init(&bucket->lock, NULL);
    if (copy_options(bucket, options) ? check_options(&bucket->options, error)
                                      : fl_fail_memory(error)) {
        return bucket;
    }
    fl_bucket_close(bucket);
    return NULL;
}

void fl_bucket_cancel(fl_bucket *bucket) {
    bucket->is_cancelled = true;
}

void fl_bucket_close(fl_bucket *bucket) {
    if (!bucket) {
        return;
    }
    for (size_t i = 0; i < bucket->idle.count; i++) {
        fl_connections_close(&bucket->idle.items[i]);
    }
    fl_vec_free(&bucket->idle);
    pthread_mutex_destroy(&bucket->lock);
    fl_arena_free(&bucket->arena);
    free(bucket);
}

fl_object_status fl_bucket_get(fl_bucket *bucket, const char *name, uint64_t max_size,
                               fl_buffer *contents, fl_error *error) {
    fl_s3_request request = {.name = name, .max_size = fl_max(max_size, ROOM_FOR_A_REFUSAL)};
    fl_object_status status = fl_s3_send(bucket, &request, error);
    if (status == FL_OBJECT_FOUND && request.answer.len > max_size) {
        fl_error_set(error, "larger than the limit of %zu bytes", (size_t)max_size);
        fl_s3_fail_in(bucket, name, error);
        status = FL_OBJECT_FAILED;
    } else if (status == FL_OBJECT_FOUND) {
        fl_put_str(contents, fl_buffer_str(&request.answer));
        status = !contents->failed || fl_fail_memory(error) ? status : FL_OBJECT_FAILED;
    }
    fl_s3_request_free(&request);
    return status;
}

fl_object_status fl_bucket_get_file(fl_bucket *bucket, const char *name, const char *path,
                                    fl_error *error) {
    fl_s3_request request = {.name = name, .path = path};
    fl_object_status status = fl_s3_send(bucket, &request, error);
    fl_s3_request_free(&request);
    return status;
}

bool fl_bucket_delete(fl_bucket *bucket, const char *name, fl_error *error) {
    fl_s3_request request = {.method = "DELETE", .name = name};
    bool ok = fl_s3_send(bucket, &request, error) != FL_OBJECT_FAILED;
    fl_s3_request_free(&request);
    return ok;
}
