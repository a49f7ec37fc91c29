#include "io/s3/request.h"

#include "base/output_file.h"
#include "io/s3/amazon.h"

#include <unistd.h>

enum { ATTEMPTS = 3, RETRY_MICROSECONDS = 100 * 1000, CONNECT_SECONDS = 3, SILENCE_SECONDS = 30 };

typedef enum { SUCCEEDED, MISSING, REFUSED, WORTH_REPEATING } attempt_end;

static fl_connections take_connections(fl_bucket *bucket) {
    pthread_mutex_lock(&bucket->lock);
    fl_connections taken =
        bucket->idle.count ? bucket->idle.items[--bucket->idle.count] : (fl_connections){0};
    pthread_mutex_unlock(&bucket->lock);
    return taken;
}

static void return_connections(fl_bucket *bucket, fl_connections connections) {
    pthread_mutex_lock(&bucket->lock);
    if (!fl_vec_push(&bucket->idle, connections)) {
        fl_connections_close(&connections);
    }
    pthread_mutex_unlock(&bucket->lock);
}

static void put_url(fl_buffer *url, const fl_bucket_options *options, const fl_s3_request *r) {
    fl_printf(url, "%s/", options->endpoint);
    fl_put_url_encoded(url, fl_str_of(options->bucket), "");
    if (r->name) {
        fl_put_char(url, '/');
        fl_put_url_encoded(url, fl_str_of(options->prefix), "/");
        fl_put_url_encoded(url, fl_str_of(r->name), "/");
    }
    if (r->query) {
        fl_printf(url, "?%s", r->query);
    }
}

static attempt_end judge(const fl_s3_request *request, int status, fl_error *error) {
    bool is_success = status / 100 == 2;
    /* Joining an object's parts can fail after its 200 has been sent. */
    fl_str code = is_success && !request->method
                      ? FL_NO_STR
                      : fl_s3_error_code(fl_buffer_str(&request->answer));
    if (is_success && !code.len) {
        bool is_whole = !request->result || fl_str_find(fl_buffer_str(&request->answer),
                                                        request->result) != FL_NOT_FOUND;
        return is_whole || fl_fail(error, "HTTP status %d, but no result", status)
                   ? SUCCEEDED
                   : WORTH_REPEATING;
    }
    fl_error_set(error, "HTTP status %d%s%.*s%s", status, code.len ? ", " : "", FL_STR_ARG(code),
                 fl_s3_advice(code));
    /* Any other 404, such as a proxy's, says nothing of the object. */
    if (fl_str_is(code, "NoSuchKey")) {
        return MISSING;
    }
    bool passes = is_success || status >= 500 || status == 429 || fl_str_is(code, "RequestTimeout");
    return passes ? WORTH_REPEATING : REFUSED;
}

static bool write_to_file(void *file, fl_str data, fl_error *error) {
    (void)error;
    fl_output_file_write(file, data);
    return true;
}

static attempt_end exchange(fl_bucket *bucket, fl_s3_request *request, fl_output_file *file,
                            fl_error *error) {
    static const char *const headers[] = {"Content-Type: application/octet-stream",
                                          "Content-Length: 0"};
    const fl_bucket_options *options = &bucket->options;
    fl_buffer url = {0};
    put_url(&url, options, request);
    fl_connections connections = take_connections(bucket);
    bool sends = request->method && strcmp(request->method, "DELETE") != 0;
    fl_transfer transfer = {.url = fl_buffer_cstring(&url),
                            .headers = headers,
                            .header_count = sends ? 1 + !request->body.len : 0,
                            .connections = &connections,
                            .body = request->body,
                            .method = request->method,
                            .write = file ? write_to_file : NULL,
                            .context = file,
                            .answer = &request->answer,
                            .etag = &request->etag,
                            .max_size = request->max_size,
                            .connect_seconds = CONNECT_SECONDS,
                            .silence_seconds = fl_max(request->silence_seconds, SILENCE_SECONDS),
                            .is_cancelled = &bucket->is_cancelled,
                            .aws = {*options->access_key ? options->region : NULL,
                                    options->access_key, options->secret_key}};
    int status = 0;
    request->answer.len = request->etag.len = 0;
    fl_transfer_end end = fl_transfer_run(&transfer, &status, error);
    return_connections(bucket, connections);
    fl_buffer_free(&url);
    if (end == FL_TRANSFER_ANSWERED) {
        return judge(request, status, error);
    }
    return end == FL_TRANSFER_FAILED ? WORTH_REPEATING : REFUSED;
}

static attempt_end attempt(fl_bucket *bucket, fl_s3_request *request, fl_error *error) {
    if (bucket->is_cancelled) {
        fl_error_set(error, "cancelled");
        return REFUSED;
    }
    if (!request->path) {
        return exchange(bucket, request, NULL, error);
    }
    fl_output_file file;
    if (!fl_output_file_open(&file, request->path, error)) {
        return REFUSED;
    }
    attempt_end end = exchange(bucket, request, &file, error);
    if (end != SUCCEEDED) {
        fl_output_file_abandon(&file);
        return end;
    }
    return fl_output_file_commit(&file, error) ? SUCCEEDED : REFUSED;
}

fl_object_status fl_s3_send(fl_bucket *bucket, fl_s3_request *request, fl_error *error) {
    attempt_end end = attempt(bucket, request, error);
    for (unsigned made = 1; end == WORTH_REPEATING && made < ATTEMPTS; made++) {
        usleep(made * RETRY_MICROSECONDS);
        end = attempt(bucket, request, error);
    }
    if (end == SUCCEEDED) {
        return FL_OBJECT_FOUND;
    }
    fl_s3_fail_in(bucket, request->name, error);
    return end == MISSING ? FL_OBJECT_MISSING : FL_OBJECT_FAILED;
}

void fl_s3_request_free(fl_s3_request *request) {
    fl_buffer_free(&request->answer);
    fl_buffer_free(&request->etag);
}

bool fl_s3_order(fl_bucket *bucket, fl_s3_request request, fl_error *error) {
    bool ok = fl_s3_send(bucket, &request, error) == FL_OBJECT_FOUND;
    fl_s3_request_free(&request);
    return ok;
}

bool fl_s3_fail_in(const fl_bucket *bucket, const char *name, fl_error *error) {
    fl_error address;
    fl_error_set(&address, "s3://%s/%s%s", bucket->options.bucket, bucket->options.prefix,
                 name ? name : "");
    return fl_fail_in(error, address.message);
}
