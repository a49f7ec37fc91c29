#include "io/http_client.h"

#include "io/address.h"
#include "io/digest.h"
#include "io/libcurl.h"
#include "io/text.h"
#include "io/unpack.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_REDIRECTS = 10, MAX_UNWANTED_BODY = 1 << 20, BYTES_THAT_BREAK_SILENCE = 16 };

/* One request of a transfer, which has several when it is redirected. */
typedef struct {
    const fl_transfer *transfer;
    CURL *handle;
    struct curl_slist *headers;
    uint64_t received;
    bool was_refused, was_too_large, has_own_error, was_cut_short;
    fl_error *error;
} exchange;

#define SET(option, value) fl_curl.easy_setopt(e->handle, CURLOPT_##option, value)

static int status_of(const exchange *e) {
    long status = 0;
    fl_curl.easy_getinfo(e->handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static const char *redirect_of(const exchange *e) {
    const fl_transfer *t = e->transfer;
    char *url = NULL;
    fl_curl.easy_getinfo(e->handle, CURLINFO_REDIRECT_URL, &url);
    return t->body.len || t->read || t->method ? NULL : url;
}

static bool is_at_most(exchange *e, uint64_t size, uint64_t limit) {
    e->was_too_large = size > limit;
    return !e->was_too_large ||
           fl_fail(e->error, "larger than the limit of %" PRIu64 " bytes", limit);
}

static uint64_t max_size_of(const exchange *e) {
    return e->transfer->max_size ? e->transfer->max_size : INT64_MAX;
}

static bool declared_size_fits(exchange *e) {
    curl_off_t declared = 0;
    fl_curl.easy_getinfo(e->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &declared);
    return declared < 0 || is_at_most(e, (uint64_t)declared, max_size_of(e));
}

static bool received_size_fits(exchange *e) {
    curl_off_t packed = 0;
    fl_curl.easy_getinfo(e->handle, CURLINFO_SIZE_DOWNLOAD_T, &packed);
    uint64_t limit = fl_min(max_size_of(e), fl_unpacked_size_limit((uint64_t)packed));
    return is_at_most(e, e->received, limit);
}

static size_t take_body(char *data, size_t one, size_t size, void *context) {
    (void)one;
    exchange *e = context;
    const fl_transfer *t = e->transfer;
    bool is_success = status_of(e) / 100 == 2;
    bool is_first = !e->received;
    e->received += size;
    e->was_cut_short = !is_success && (t->write || !t->answer) && e->received > MAX_UNWANTED_BODY;
    bool is_wanted = is_success || t->answer;
    bool ok = !is_wanted || ((!is_first || declared_size_fits(e)) && received_size_fits(e));
    if (ok && is_success && t->write) {
        ok = t->write(t->context, (fl_str){data, size}, e->error);
    } else if (ok && t->answer) {
        fl_put_raw(t->answer, data, size);
        ok = !t->answer->failed || fl_fail_memory(e->error);
    }
    e->has_own_error = !ok;
    return ok && !e->was_cut_short ? size : 0;
}

static size_t take_header(char *data, size_t one, size_t size, void *etag) {
    (void)one;
    fl_str line = {data, size};
    if (fl_str_eat(&line, "etag:")) {
        fl_put_str(etag, fl_str_trim(line));
    }
    return size;
}

static size_t give_body(char *data, size_t one, size_t size, void *context) {
    (void)one;
    exchange *e = context;
    e->has_own_error = !e->transfer->read(e->transfer->context, data, &size, e->error);
    return e->has_own_error ? CURL_READFUNC_ABORT : size;
}

static int note_progress(void *context, curl_off_t to_receive, curl_off_t received,
                         curl_off_t to_send, curl_off_t sent) {
    (void)to_receive, (void)received, (void)to_send;
    const fl_transfer *t = ((exchange *)context)->transfer;
    if (t->show_progress) {
        t->show_progress(t->context, (uint64_t)sent);
    }
    return t->is_cancelled && atomic_load(t->is_cancelled);
}

/* Here a name has been resolved for good, so no spelling and no second lookup gets around it. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to) {
    (void)purpose;
    exchange *e = context;
    const fl_transfer *t = e->transfer;
    if (t->refuses_reserved_addresses && fl_address_is_reserved(&to->addr) &&
        !fl_networks_contain(fl_str_of(t->allowed_networks), &to->addr)) {
        e->was_refused = true;
        return CURL_SOCKET_BAD;
    }
    int descriptor = socket(to->family, to->socktype, (int)to->protocol);
    if (descriptor >= 0) {
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

static void set_basics(exchange *e, const char *url) {
    const fl_transfer *t = e->transfer;
    SET(URL, url);
    SET(USERAGENT, "faultline/" FL_VERSION);
    SET(ACCEPT_ENCODING, "");
    SET(NOSIGNAL, 1L);
    SET(CONNECTTIMEOUT, (long)t->connect_seconds);
    SET(TIMEOUT, (long)t->total_seconds);
    SET(LOW_SPEED_LIMIT, (long)BYTES_THAT_BREAK_SILENCE);
    SET(LOW_SPEED_TIME, (long)t->silence_seconds);
    SET(SSL_VERIFYPEER, t->accepts_invalid_certificates ? 0L : 1L);
    SET(SSL_VERIFYHOST, t->accepts_invalid_certificates ? 0L : 2L);
    SET(PROXY, t->refuses_reserved_addresses ? "" : NULL);
    SET(OPENSOCKETFUNCTION, open_socket);
    SET(OPENSOCKETDATA, e);
    SET(WRITEFUNCTION, take_body);
    SET(WRITEDATA, e);
    SET(XFERINFOFUNCTION, note_progress);
    SET(XFERINFODATA, e);
    SET(NOPROGRESS, 0L);
    if (t->etag) {
        SET(HEADERFUNCTION, take_header);
        SET(HEADERDATA, t->etag);
    }
}

static void set_body(exchange *e) {
    const fl_transfer *t = e->transfer;
    if (t->read) {
        SET(POST, 1L);
        SET(READFUNCTION, give_body);
        SET(READDATA, e);
        SET(POSTFIELDSIZE_LARGE, t->read_size ? (curl_off_t)t->read_size : (curl_off_t)-1);
    } else if (t->body.len) {
        SET(POSTFIELDS, t->body.ptr);
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)t->body.len);
    }
    SET(CUSTOMREQUEST, t->method);
}

static bool add_header(exchange *e, const char *line) {
    if (strpbrk(line, "\r\n")) {
        return fl_fail(e->error, "a header holds a line break");
    }
    struct curl_slist *longer = fl_curl.slist_append(e->headers, line);
    e->headers = longer ? longer : e->headers;
    SET(HTTPHEADER, e->headers);
    return longer || fl_fail_memory(e->error);
}

/* S3 insists on it, even for an empty body. */
static bool add_body_digest(exchange *e) {
    fl_digest digest;
    if (!fl_digest_of(FL_SHA256, e->transfer->body, &digest, e->error)) {
        return false;
    }
    char line[128];
    snprintf(line, sizeof line, "x-amz-content-sha256: %s", digest.text);
    return add_header(e, line);
}

static bool set_credentials(exchange *e) {
    const fl_transfer *t = e->transfer;
    bool ok = true;
    for (size_t i = 0; ok && i < t->header_count; i++) {
        ok = add_header(e, t->headers[i]);
    }
    if (ok && t->aws.region) {
        fl_buffer scheme = {0};
        fl_printf(&scheme, "aws:amz:%s:s3", t->aws.region);
        SET(AWS_SIGV4, fl_buffer_cstring(&scheme));
        SET(USERNAME, t->aws.access_key);
        SET(PASSWORD, t->aws.secret_key);
        fl_buffer_free(&scheme);
        ok = add_body_digest(e);
    }
    return ok;
}

static fl_transfer_end perform(exchange *e) {
    char detail[CURL_ERROR_SIZE] = "";
    SET(ERRORBUFFER, detail);
    CURLcode code = fl_curl.easy_perform(e->handle);
    SET(ERRORBUFFER, NULL);
    if (code == CURLE_OK || e->was_cut_short) {
        return FL_TRANSFER_ANSWERED;
    }
    if (e->has_own_error) {
        return e->was_too_large ? FL_TRANSFER_TOO_LARGE : FL_TRANSFER_FAILED;
    }
    if (e->was_refused) {
        fl_error_set(e->error, "the destination is a reserved address, which is restricted");
        return FL_TRANSFER_REFUSED;
    }
    fl_error_set(e->error, "%s", *detail ? detail : fl_curl.easy_strerror(code));
    return code == CURLE_OPERATION_TIMEDOUT ? FL_TRANSFER_TIMED_OUT : FL_TRANSFER_FAILED;
}

/* Empty unless the URL is http or https. Two spellings of one origin count as two. */
static fl_str origin_of(fl_str url) {
    if (!fl_str_istarts(url, "http://") && !fl_str_istarts(url, "https://")) {
        return FL_NO_STR;
    }
    fl_str rest = fl_str_drop(url, fl_str_find(url, "//") + 2);
    size_t length = 0;
    while (length < rest.len && !strchr("/?#", rest.ptr[length])) {
        length++;
    }
    return length ? fl_str_between(url.ptr, rest.ptr + length) : FL_NO_STR;
}

bool fl_is_http_url(fl_str url) {
    return origin_of(url).len && fl_is_one_line(url, SIZE_MAX) && !memchr(url.ptr, ' ', url.len);
}

/* Replaces `url` with where the answer redirects to, which is empty when it does not. */
static fl_transfer_end request(const fl_transfer *t, CURL *handle, fl_buffer *url, int *status,
                               fl_error *error) {
    fl_str origin = origin_of(fl_buffer_str(url));
    exchange e = {.transfer = t, .handle = handle, .error = error};
    bool ok = origin.len || fl_fail(error, "only http:// and https:// URLs can be used");
    if (ok) {
        set_basics(&e, fl_buffer_cstring(url));
        set_body(&e);
        ok = !fl_str_ieq(origin, origin_of(fl_str_of(t->url))) || set_credentials(&e);
    }
    fl_transfer_end end = ok ? perform(&e) : FL_TRANSFER_FAILED;
    url->len = 0;
    if (end == FL_TRANSFER_ANSWERED) {
        *status = status_of(&e);
        fl_put_str(url, fl_str_of(redirect_of(&e)));
    }
    fl_curl.easy_reset(handle); /* forgets the credentials, and keeps the connections */
    fl_curl.slist_free_all(e.headers);
    return end;
}

/* libcurl could follow redirects itself, but would send our own headers to any host. */
fl_transfer_end fl_transfer_run(const fl_transfer *transfer, int *status, fl_error *error) {
    if (!fl_libcurl_load(error)) {
        return FL_TRANSFER_FAILED;
    }
    fl_connections own = {0};
    fl_connections *connections = transfer->connections ? transfer->connections : &own;
    if (!connections->handle && !(connections->handle = fl_curl.easy_init())) {
        fl_fail_memory(error);
        return FL_TRANSFER_FAILED;
    }
    size_t answer_start = transfer->answer ? transfer->answer->len : 0;
    fl_buffer url = {0};
    fl_put(&url, transfer->url);
    fl_transfer_end end = request(transfer, connections->handle, &url, status, error);
    for (int redirects = 0; url.len && redirects < MAX_REDIRECTS; redirects++) {
        if (transfer->answer) {
            transfer->answer->len = answer_start;
        }
        end = request(transfer, connections->handle, &url, status, error);
    }
    if (url.len) {
        fl_error_set(error, "more than %d redirects", MAX_REDIRECTS);
        end = FL_TRANSFER_FAILED;
    }
    fl_buffer_free(&url);
    fl_connections_close(&own);
    return end;
}

void fl_connections_close(fl_connections *connections) {
    if (connections->handle) {
        fl_curl.easy_cleanup(connections->handle);
    }
    connections->handle = NULL;
}

void fl_put_url_encoded(fl_buffer *out, fl_str text, const char *kept) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (fl_is_digit(c) || (fl_lower(c) >= 'a' && fl_lower(c) <= 'z') ||
            (c && (strchr("-._~", c) || strchr(kept, c)))) {
            fl_put_char(out, c);
        } else {
            fl_printf(out, "%%%02X", (uint8_t)c);
        }
    }
}
