#include "server/upload/spool.h"

#include "base/file.h"
#include "server/http/answer.h"
#include "server/log.h"

#include <inttypes.h>
#include <unistd.h>

static void close_file(fl_spool *spool) {
    if (spool->descriptor >= 0) {
        close(spool->descriptor);
    }
    spool->descriptor = -1;
}

/* The room is given back before the client hears, and may try again. */
static void fail_to_save(fl_spool *spool, fl_http_request *request, const fl_error *error) {
    close_file(spool);
    fl_upload_batch_discard(&spool->batch);
    fl_log(FL_LOG_ERROR, "an upload could not be saved", FL_LOG_TEXT("error", error->message));
    fl_http_fail(request, 507, "the upload could not be saved: %s", error->message);
}

static void start_file(fl_spool *spool, fl_http_request *request, fl_str name) {
    fl_error error;
    spool->descriptor = fl_upload_batch_add(&spool->batch, spool->uploads, name, &error);
    if (spool->descriptor < 0) {
        fail_to_save(spool, request, &error);
    }
}

void fl_spool_begin(fl_server *server, fl_http_request *request, unsigned busy_status) {
    fl_spool *spool = calloc(1, sizeof *spool);
    if (!spool) {
        fl_http_fail(request, 503, "out of memory");
        return;
    }
    spool->uploads = server->uploads;
    spool->descriptor = -1;
    fl_http_set_state(request, spool);
    uint64_t limit = server->settings.max_concurrent_uploads;
    if (spool->uploads->bodies_in_progress++ >= limit) {
        fl_http_fail(request, busy_status, "the limit of %" PRIu64 " uploads at once is reached",
                     limit);
    } else if (!fl_http_is_multipart(request)) {
        start_file(spool, request, fl_http_query(request, "name"));
    }
}

void fl_spool_part(fl_http_request *request, fl_str name, fl_str filename) {
    fl_spool *spool = fl_http_state(request);
    size_t count = spool->batch.paths.count;
    close_file(spool);
    if (count == FL_MAX_BATCH_FILES) {
        fl_http_fail(request, 413, "more than the limit of %d files", FL_MAX_BATCH_FILES);
    } else if (filename.len || fl_str_is(name, "file")) {
        spool->is_gzipped[count] = fl_str_is(name, "file_gzip");
        start_file(spool, request, filename);
    }
}

void fl_spool_data(fl_http_request *request, fl_str data) {
    fl_spool *spool = fl_http_state(request);
    spool->uploads->bytes_received += data.len;
    if (spool->descriptor >= 0 && !fl_write_all(spool->descriptor, data)) {
        fl_error error;
        fl_error_set_errno(&error, spool->uploads->work);
        fail_to_save(spool, request, &error);
    }
}

void fl_spool_release(void *state) {
    fl_spool *spool = state;
    close_file(spool);
    fl_upload_batch_discard(&spool->batch);
    spool->uploads->bodies_in_progress--;
    free(spool);
}
