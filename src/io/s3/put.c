#include "base/file.h"
#include "io/s3/amazon.h"
#include "io/s3/bucket.h"
#include "io/s3/request.h"

enum { PART_SIZE = 16 << 20, MAX_PARTS = 10000 };
/* While it joins the parts, which can take minutes, S3 sends only a few spaces. */
enum { JOINING_SECONDS = 10 * 60 };

typedef struct {
    fl_bucket *bucket;
    const char *name;
    fl_buffer query; /* names the upload */
    fl_buffer parts; /* lists them, for the last request */
} upload;

static bool begin(upload *u, fl_error *error) {
    fl_s3_request request = {
        .method = "POST", .name = u->name, .query = "uploads=", .result = "<UploadId>"};
    bool ok = fl_s3_send(u->bucket, &request, error) == FL_OBJECT_FOUND;
    fl_put(&u->query, "uploadId=");
    fl_put_url_encoded(&u->query, fl_s3_element(fl_buffer_str(&request.answer), "UploadId"), "");
    fl_put(&u->parts, "<CompleteMultipartUpload>");
    fl_s3_request_free(&request);
    return ok && (!u->query.failed || fl_fail_memory(error));
}

static bool send_part(upload *u, size_t number, fl_str part, fl_error *error) {
    fl_buffer query = {0};
    fl_printf(&query, "partNumber=%zu&%s", number, fl_buffer_cstring(&u->query));
    fl_s3_request request = {
        .method = "PUT", .name = u->name, .query = fl_buffer_cstring(&query), .body = part};
    bool ok = query.failed ? fl_fail_memory(error)
                           : fl_s3_send(u->bucket, &request, error) == FL_OBJECT_FOUND;
    fl_printf(&u->parts, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", number,
              fl_buffer_cstring(&request.etag));
    fl_s3_request_free(&request);
    fl_buffer_free(&query);
    return ok;
}

static bool send_parts(upload *u, fl_str contents, fl_error *error) {
    size_t size = fl_max(PART_SIZE, contents.len / MAX_PARTS + 1);
    bool ok = true;
    for (size_t number = 1; ok && contents.len; number++) {
        ok = send_part(u, number, fl_str_take(contents, size), error);
        contents = fl_str_drop(contents, size);
    }
    fl_put(&u->parts, "</CompleteMultipartUpload>");
    fl_s3_request last = {.method = "POST", .name = u->name, .query = fl_buffer_cstring(&u->query)};
    fl_s3_request giving_up = last;
    last.body = fl_buffer_str(&u->parts);
    last.result = "<CompleteMultipartUploadResult";
    last.silence_seconds = JOINING_SECONDS;
    giving_up.method = "DELETE";
    ok = ok && (u->parts.failed ? fl_fail_memory(error) : fl_s3_order(u->bucket, last, error));
    if (!ok) {
        fl_s3_order(u->bucket, giving_up, NULL);
    }
    return ok;
}

bool fl_bucket_put(fl_bucket *bucket, const char *name, fl_str contents, fl_error *error) {
    if (contents.len <= PART_SIZE) {
        return fl_s3_order(bucket, (fl_s3_request){.method = "PUT", .name = name, .body = contents},
                           error);
    }
    upload u = {.bucket = bucket, .name = name};
    bool ok = begin(&u, error) && send_parts(&u, contents, error);
    fl_buffer_free(&u.query);
    fl_buffer_free(&u.parts);
    return ok;
}

bool fl_bucket_put_file(fl_bucket *bucket, const char *name, const char *path, fl_error *error) {
    fl_bytes contents = {0};
    bool ok = fl_file_map(path, &contents, error) &&
              fl_bucket_put(bucket, name, fl_bytes_as_str(contents), error);
    fl_file_unmap(&contents);
    return ok;
}
