#include "server/ingest/part.h"

#include "server/http/answer.h"
#include "server/ingest/minidump_route.h"
#include "server/ingest/report_route.h"
#include "server/ingest/sentry_routes.h"
#include "server/ingest/state.h"
#include "server/ingest/unreal_route.h"

static bool start(fl_server *server, fl_error *error) {
    fl_ingest *ingest = malloc(sizeof *ingest);
    if (!ingest) {
        return fl_fail_memory(error);
    }
    *ingest = (fl_ingest){.pool = fl_handler_pool_start(server, server->settings.threads, error),
                          .rate_limit = {.per_minute = server->settings.max_envelopes_per_minute,
                                         .lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!ingest->pool || (server->settings.postgres.url &&
                          !(ingest->keys = fl_key_copy_start(server->inbox, error)))) {
        fl_handler_pool_destroy(ingest->pool);
        free(ingest);
        return false;
    }
    server->ingest = ingest;
    return true;
}

static void stop(fl_server *server) {
    fl_handler_pool_destroy(server->ingest->pool);
    fl_key_copy_destroy(server->ingest->keys);
    fl_map_free(&server->ingest->rate_limit.counts);
    free(server->ingest);
}

/* SDKs run in pages of any origin. No cookie counts on their routes, so that lends them nothing. */
static void allow_any_origin(fl_http_request *request) {
    fl_http_add_header(request, "Access-Control-Allow-Origin", FL_STR("*"));
    fl_http_add_header(request, "Access-Control-Expose-Headers", FL_STR("Retry-After"));
}

static void answer_preflight(fl_server *server, fl_http_request *request) {
    (void)server;
    allow_any_origin(request);
    fl_http_add_header(request, "Access-Control-Allow-Methods", FL_STR("POST"));
    fl_http_add_header(request, "Access-Control-Allow-Headers", FL_STR("*, Authorization"));
    fl_http_add_header(request, "Access-Control-Max-Age", FL_STR("3600"));
    fl_http_answer_text(request, 204, NULL, FL_NO_STR);
}

static void post_envelope(fl_server *server, fl_http_request *request) {
    allow_any_origin(request);
    fl_handler_pool_submit(server->ingest->pool, request, fl_accept_envelope);
}

static void post_event(fl_server *server, fl_http_request *request) {
    allow_any_origin(request);
    fl_handler_pool_submit(server->ingest->pool, request, fl_accept_event);
}

static void post_unreal(fl_server *server, fl_http_request *request) {
    fl_handler_pool_submit(server->ingest->pool, request, fl_accept_unreal_archive);
}

static void post_minidump(fl_server *server, fl_http_request *request) {
    fl_handler_pool_submit(server->ingest->pool, request, fl_accept_minidump);
}

static const fl_route routes[] = {
    {"POST", "/api/{project}/envelope", FL_ACCESS_PUBLIC, FL_BODY_ENVELOPE,
     .handle = post_envelope},
    {"POST", "/api/{project}/store", FL_ACCESS_PUBLIC, FL_BODY_ENVELOPE, .handle = post_event},
    {"POST", "/api/{project}/minidump", FL_ACCESS_PUBLIC, FL_BODY_ENVELOPE,
     .handle = post_minidump},
    {"POST", "/api/{project}/unreal/{key}", FL_ACCESS_PUBLIC, FL_BODY_ENVELOPE,
     .handle = post_unreal},
    {"OPTIONS", "/api/{project}/envelope", FL_ACCESS_PUBLIC, .handle = answer_preflight},
    {"OPTIONS", "/api/{project}/store", FL_ACCESS_PUBLIC, .handle = answer_preflight},
    {0}};

const fl_server_part fl_ingest_part = {.routes = routes, .start = start, .stop = stop};

FL_DEFERRED(post_reports, fl_accept_reports)

static const fl_route file_routes[] = {{"POST", "/api/v1/projects/{project}/reports",
                                        FL_ACCESS_MEMBER, FL_BODY_CRASH_FILE,
                                        .handle = post_reports},
                                       {0}};

const fl_server_part fl_report_files_part = {.routes = file_routes};
