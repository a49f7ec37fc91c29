#include "io/s3/amazon.h"
#include "io/s3/bucket.h"
#include "io/s3/request.h"
#include "io/xml.h"

#include <time.h>

typedef struct {
    fl_bucket *bucket;
    fl_bucket_visitor *visit;
    void *context;
    bool has_stopped;
    fl_buffer token; /* leads to the next page */

    /* An entry's fields come in any order. */
    fl_bucket_entry entry;
    unsigned field_count;
    fl_buffer key; /* with the bucket's prefix */
} listing;

static uint64_t seconds_of(fl_str date) {
    uint64_t parts[6] = {0};
    for (size_t i = 0; i < FL_COUNT(parts) && fl_str_eat_decimal(&date, &parts[i]); i++) {
        parts[i] %= 10000;
        date = fl_str_drop(date, 1);
    }
    time_t seconds = timegm(&(struct tm){.tm_year = (int)parts[0] - 1900,
                                         .tm_mon = (int)parts[1] - 1,
                                         .tm_mday = (int)parts[2],
                                         .tm_hour = (int)parts[3],
                                         .tm_min = (int)parts[4],
                                         .tm_sec = (int)parts[5]});
    return seconds < 0 ? 0 : (uint64_t)seconds;
}

static bool read_field(listing *l, fl_str name, fl_str text) {
    if (fl_str_is(name, "Key")) {
        l->key.len = 0;
        fl_put_str(&l->key, text);
        return true;
    }
    if (fl_str_is(name, "LastModified")) {
        l->entry.written_at = seconds_of(text);
        return true;
    }
    return fl_str_is(name, "Size") && fl_str_to_number(text, &l->entry.size);
}

static void take_field(void *context, fl_str section, fl_str name, fl_str text) {
    enum { FIELDS = 3 };
    listing *l = context;
    if (l->has_stopped || !fl_str_is(section, "Contents") || !read_field(l, name, text) ||
        ++l->field_count % FIELDS) {
        return;
    }
    fl_str key = fl_str_of(fl_buffer_cstring(&l->key));
    l->entry.name = fl_str_drop(key, strlen(l->bucket->options.prefix)).ptr;
    l->has_stopped = !l->visit(l->context, &l->entry);
}

/* A page may be empty and yet not the last, where many objects have been deleted. */
static bool find_next_page(listing *l, fl_str page, fl_error *error) {
    l->has_stopped |= !fl_str_is(fl_s3_element(page, "IsTruncated"), "true");
    fl_str token = fl_s3_element(page, "NextContinuationToken");
    bool advances = token.len && !fl_str_eq(token, fl_buffer_str(&l->token));
    l->token.len = 0;
    fl_put_str(&l->token, token);
    return l->has_stopped || advances || fl_fail(error, "the listing breaks off");
}

static bool visit_page(listing *l, const char *start, unsigned page_size, fl_error *error) {
    fl_buffer query = {0};
    if (l->token.len) {
        fl_put(&query, "continuation-token=");
        fl_put_url_encoded(&query, fl_buffer_str(&l->token), "");
        fl_put_char(&query, '&');
    }
    fl_printf(&query, "list-type=2&max-keys=%u&prefix=", page_size);
    fl_put_url_encoded(&query, fl_str_of(l->bucket->options.prefix), "");
    fl_put_url_encoded(&query, fl_str_of(start), "");
    fl_s3_request request = {.query = fl_buffer_cstring(&query),
                             .result = "<ListBucketResult",
                             .max_size = FL_MAX_XML_SIZE};
    bool ok = query.failed || l->key.failed || l->token.failed
                  ? fl_fail_memory(error)
                  : fl_s3_send(l->bucket, &request, error) == FL_OBJECT_FOUND;
    fl_str page = fl_buffer_str(&request.answer);
    l->field_count = 0;
    ok = ok &&
         ((fl_xml_visit_settings(page, take_field, l, error) && find_next_page(l, page, error)) ||
          fl_s3_fail_in(l->bucket, start, error));
    fl_s3_request_free(&request);
    fl_buffer_free(&query);
    return ok;
}

static bool visit_pages(listing l, const char *start, unsigned page_size, fl_error *error) {
    bool ok = visit_page(&l, start, page_size, error);
    while (ok && !l.has_stopped) {
        ok = visit_page(&l, start, page_size, error);
    }
    fl_buffer_free(&l.token);
    fl_buffer_free(&l.key);
    return ok;
}

bool fl_bucket_list(fl_bucket *bucket, const char *start, fl_bucket_visitor *visit, void *context,
                    fl_error *error) {
    enum { PAGE_SIZE_OF_S3 = 1000 };
    return visit_pages((listing){.bucket = bucket, .visit = visit, .context = context}, start,
                       PAGE_SIZE_OF_S3, error);
}

bool fl_bucket_check(fl_bucket *bucket, fl_error *error) {
    return visit_pages((listing){.bucket = bucket, .has_stopped = true}, "", 1, error);
}
