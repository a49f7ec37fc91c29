#include "server/upload/part.h"

#include "server/metrics.h"
#include "server/upload/assemble_route.h"
#include "server/upload/assembler.h"
#include "server/upload/sentry_routes.h"
#include "server/upload/spool.h"
#include "server/upload/symbols_routes.h"
#include "server/upload/tasks.h"
#include "store/layout.h"

#define CHUNK_UPLOAD "/api/0/organizations/{organization}/chunk-upload"

static const fl_http_stream file_stream = {fl_begin_symbols_upload, fl_spool_part, fl_spool_data,
                                           fl_spool_release};
static const fl_http_stream chunk_stream = {fl_begin_chunk_upload, fl_spool_part, fl_spool_data,
                                            fl_spool_release};

static const fl_route routes[] = {
    {"GET", "/api/v1/symbols", FL_ACCESS_MEMBER, .handle = fl_handle_symbols_list},
    {"POST", "/api/v1/symbols", FL_ACCESS_UPLOAD, FL_BODY_UPLOAD, .splits_multipart = true,
     .stream = &file_stream, .handle = fl_handle_symbols_upload},
    {"POST", "/api/v1/symbols/query", FL_ACCESS_UPLOAD, .handle = fl_handle_symbols_query},
    {"GET", "/api/0", FL_ACCESS_UPLOAD, .handle = fl_handle_sentry_identity},
    {"GET", CHUNK_UPLOAD, FL_ACCESS_UPLOAD, .handle = fl_handle_chunk_options},
    {"POST", CHUNK_UPLOAD, FL_ACCESS_UPLOAD, FL_BODY_UPLOAD, .splits_multipart = true,
     .stream = &chunk_stream, .handle = fl_handle_chunk_upload},
    {"POST", "/api/0/projects/{organization}/{project}/files/difs/assemble", FL_ACCESS_UPLOAD,
     FL_BODY_JSON, .handle = fl_handle_assemble},
    {"POST", "/api/0/organizations/{organization}/artifactbundle/assemble", FL_ACCESS_UPLOAD,
     FL_BODY_JSON, .handle = fl_handle_assemble_artifacts},
    {0}};

static bool make_folder(fl_uploads *uploads, const char *name, const char **path, fl_error *error) {
    *path =
        fl_arena_printf(&uploads->arena, "%s/uploads/%s", uploads->server->settings.data, name).ptr;
    return *path ? fl_make_folders(*path, error) : fl_fail_memory(error);
}

static bool remove_leftover(void *context, const char *path) {
    (void)context;
    fl_remove_tree(path);
    return true;
}

static bool make_folders(fl_uploads *uploads, fl_error *error) {
    return fl_store_prepare(uploads->server->settings.store, error) &&
           make_folder(uploads, "chunks", &uploads->chunks, error) &&
           make_folder(uploads, "pending", &uploads->pending, error) &&
           make_folder(uploads, "results", &uploads->results, error) &&
           make_folder(uploads, "work", &uploads->work, error) &&
           fl_folder_visit(uploads->work, remove_leftover, NULL, error);
}

static void stop(fl_server *server) {
    fl_uploads *uploads = server->uploads;
    fl_assembler_stop(uploads->assembler);
    fl_upload_tasks_destroy(uploads->tasks);
    uploads->tasks = NULL;
}

static void release(fl_server *server) {
    fl_uploads *uploads = server->uploads;
    fl_upload_tasks_destroy(uploads->tasks);
    fl_assembler_destroy(uploads->assembler);
    fl_arena_free(&uploads->arena);
    free(uploads);
    server->uploads = NULL;
}

static bool start(fl_server *server, fl_error *error) {
    fl_uploads *uploads = server->uploads = calloc(1, sizeof *uploads);
    if (!uploads) {
        return fl_fail_memory(error);
    }
    uploads->server = server;
    uploads->tasks = fl_upload_tasks_create();
    if ((uploads->tasks || fl_fail_memory(error)) && make_folders(uploads, error)) {
        uploads->assembler = fl_assembler_start(uploads, error);
    }
    if (!uploads->assembler) {
        release(server);
    }
    return server->uploads;
}

static void put_metrics(fl_server *server, fl_buffer *out) {
    fl_uploads *uploads = server->uploads;
    fl_put_counter(out, "upload_bytes_total", "Bytes of uploads received.",
                   uploads->bytes_received);
    fl_put_metric_heading(out, "upload_files_total", "counter", "Uploaded files, by their end.");
    fl_put_sample(out, "upload_files_total", "result", "stored", uploads->files_stored);
    fl_put_sample(out, "upload_files_total", "result", "refused", uploads->files_refused);
    fl_put_gauge(out, "uploads_in_progress", "Upload requests being received or indexed.",
                 uploads->bodies_in_progress);
    fl_put_gauge(out, "upload_backlog", "Files from sentry-cli that wait to be indexed.",
                 fl_assembler_backlog(uploads->assembler));
    fl_put_gauge(out, "upload_chunk_bytes", "Bytes of sentry-cli's chunks on disk.",
                 uploads->chunk_bytes);
}

const fl_server_part fl_upload_part = {
    .routes = routes, .start = start, .stop = stop, .release = release, .put_metrics = put_metrics};
