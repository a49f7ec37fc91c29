#include "server/upload/sentry_routes.h"

#include "base/json_writer.h"
#include "base/path.h"
#include "io/http_client.h"
#include "server/http/answer.h"
#include "server/upload/chunks.h"
#include "server/upload/spool.h"
#include "server/upload/tasks.h"
#include "store/layout.h"

enum { CHUNKS_PER_REQUEST = 64, REQUEST_SIZE = 32 << 20, CONCURRENCY = 4 };
/* The client counts the chunks' bytes, and not those of the form around them. */
enum { FORM_OVERHEAD = 1 << 20 };

/* `sentry-cli info` and `login` ask this, to learn whether their token is good. */
void fl_handle_sentry_identity(fl_server *server, fl_http_request *request) {
    (void)server;
    fl_http_answer_text(
        request, 200, "application/json",
        FL_STR("{\"version\":\"0\",\"auth\":{\"scopes\":[\"org:ci\"]},\"user\":null}\n"));
}

/* sentry-cli joins a relative address to the one that it was given, which is right behind any
 * proxy. */
static void put_chunk_url(fl_buffer *out, const fl_server *server, fl_http_request *request) {
    fl_buffer url = {0};
    if (!fl_str_starts(fl_http_header(request, "User-Agent"), "sentry-cli/")) {
        fl_put_server_url(&url, server, request);
        fl_put(&url, "/api/0/");
    }
    fl_put(&url, "organizations/");
    fl_put_url_encoded(&url, fl_http_segment(request, "organization"), "");
    fl_put(&url, "/chunk-upload/");
    fl_json_put_text(out, "url", fl_buffer_str(&url));
    out->failed |= url.failed;
    fl_buffer_free(&url);
}

void fl_handle_chunk_options(fl_server *server, fl_http_request *request) {
    const fl_settings *settings = &server->settings;
    fl_buffer out = {0};
    fl_json_open(&out, NULL, '{');
    put_chunk_url(&out, server, request);
    fl_json_put_number(&out, "chunkSize", FL_CHUNK_SIZE);
    fl_json_put_number(&out, "chunksPerRequest", CHUNKS_PER_REQUEST);
    fl_json_put_number(&out, "maxRequestSize", fl_min(REQUEST_SIZE, settings->upload_max_bytes));
    fl_json_put_number(&out, "maxFileSize", settings->upload_max_bytes);
    fl_json_put_number(&out, "concurrency", fl_min(CONCURRENCY, settings->max_concurrent_uploads));
    fl_json_put_word(&out, "hashAlgorithm", "sha1");
    fl_put(&out, "\"compression\":[\"gzip\"],");
    fl_put(&out,
           "\"accept\":[\"debug_files\",\"pdbs\",\"sources\",\"bcsymbolmaps\",\"artifact_bundles\","
           "\"artifact_bundles_v2\",\"proguard\"],");
    fl_json_close(&out, '}');
    fl_json_end_line(&out);
    fl_http_answer_json(request, 200, &out);
}

void fl_begin_chunk_upload(fl_server *server, fl_http_request *request) {
    if (!fl_http_is_multipart(request)) {
        fl_http_fail(request, 400, "chunks must come as multipart/form-data");
    } else if (!fl_chunks_have_room(server->uploads)) {
        fl_http_fail(request, 503, "the room for chunks is used up until some expire");
    } else {
        fl_http_limit_body(request, REQUEST_SIZE + FORM_OVERHEAD);
        fl_spool_begin(server, request, 503); /* which sentry-cli tries again after */
    }
}

static void keep_chunks(fl_uploads *uploads, fl_http_request *request) {
    fl_spool *spool = fl_http_state(request);
    fl_error error;
    for (size_t i = 0; i < spool->batch.paths.count; i++) {
        const char *path = spool->batch.paths.items[i];
        unsigned status = fl_chunk_keep(uploads, path, spool->is_gzipped[i], &error);
        if (status != 200) {
            fl_error_add_subject(&error, fl_path_basename(fl_str_of(path)).ptr);
            fl_http_fail(request, status, "%s", error.message);
            return;
        }
    }
    fl_sync_folder(uploads->chunks);
    fl_upload_batch_discard(&spool->batch);
    fl_http_answer_text(request, 200, "application/json", FL_STR("{}\n"));
}

void fl_handle_chunk_upload(fl_server *server, fl_http_request *request) {
    const fl_spool *spool = fl_http_state(request);
    if (spool->batch.paths.count > CHUNKS_PER_REQUEST) {
        fl_http_fail(request, 413, "more than the limit of %d chunks", CHUNKS_PER_REQUEST);
    } else {
        fl_upload_task_start(server->uploads, request, keep_chunks);
    }
}
