/* One HTTP exchange, through libcurl, which is loaded at first use. Thread-safe. */
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>

/* Stores up to `*size` bytes of a request's body and updates `*size`; 0 is the end. */
typedef bool fl_transfer_reader(void *context, char *data, size_t *size, fl_error *error);
/* Takes a piece of an answer's body. */
typedef bool fl_transfer_writer(void *context, fl_str data, fl_error *error);

/* Keeps connections open from one transfer to the next. A zeroed one is empty. An open connection
 * is not judged again, so use it only for transfers with the same rules for addresses. */
typedef struct {
    void *handle;
} fl_connections;

void fl_connections_close(fl_connections *connections);

typedef struct {
    const char *url;            /* http or https */
    const char *const *headers; /* "Name: value"; never sent on to another origin */
    size_t header_count;
    fl_connections *connections; /* or NULL; for one thread at a time */

    /* Either of these makes it a POST. A GET follows redirects, and a POST does not. */
    fl_str body;
    fl_transfer_reader *read;
    uint64_t read_size; /* all that `read` will give, or 0 when that is not known */
    const char *method; /* for any other, such as "DELETE" */

    /* `write` takes the body of a 2xx answer. `answer` takes any other body, or with `write`
     * its first megabyte. */
    fl_transfer_writer *write;
    fl_buffer *answer;
    fl_buffer *etag; /* if set, takes that header's value */

    void (*show_progress)(void *context, uint64_t bytes_sent);
    void *context;

    /* Zero is no limit. Silence is time in which next to nothing is sent or received. */
    uint64_t max_size;
    unsigned connect_seconds, silence_seconds, total_seconds;
    const atomic_bool *is_cancelled; /* noticed within a second */

    /* Judged by the address connected to, so no proxy is used with it. */
    bool refuses_reserved_addresses;
    const char *allowed_networks; /* exceptions to that, as io/address.h lists them */
    bool accepts_invalid_certificates;

    /* With a region, the request is signed for S3, with its `body`. */
    struct {
        const char *region, *access_key, *secret_key;
    } aws;
} fl_transfer;

typedef enum {
    FL_TRANSFER_ANSWERED, /* with any status */
    FL_TRANSFER_FAILED,
    FL_TRANSFER_TIMED_OUT,
    FL_TRANSFER_REFUSED, /* a reserved address */
    FL_TRANSFER_TOO_LARGE
} fl_transfer_end;

/* Sets `status` when answered, and otherwise an error that gives the cause only. */
fl_transfer_end fl_transfer_run(const fl_transfer *transfer, int *status, fl_error *error);

/* Whether it is http or https, with a host and no space or control character. */
bool fl_is_http_url(fl_str url);

/* Percent-encodes all but letters, digits, `-._~` and the characters of `kept`. */
void fl_put_url_encoded(fl_buffer *out, fl_str text, const char *kept);
