#include "server/inbox/part.h"

#include "base/json_writer.h"
#include "server/http/answer.h"
#include "server/inbox/handler_pool.h"
#include "server/inbox/readiness.h"
#include "server/inbox/stores.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/symbolicator/state.h"
#include "triage/work/pipeline.h"

enum { HANDLER_THREADS = 4 };

static void answer_backlog(fl_http_request *request, uint64_t backlog) {
    fl_buffer out = {0};
    fl_json_open(&out, NULL, '{');
    fl_json_put_number(&out, "backlog", backlog);
    fl_json_close(&out, '}');
    fl_json_end_line(&out);
    fl_http_answer_json(request, 200, &out);
}

static void count_backlog(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_queue *queue = server->inbox->queue;
    uint64_t backlog = 0;
    fl_error error;
    if (queue->count_backlog(queue, &backlog, &error)) {
        answer_backlog(request, backlog);
    } else {
        fl_http_fail(request, 503, "%s", error.message);
    }
}

static void describe_queue(fl_server *server, fl_http_request *request) {
    fl_queue *queue = server->inbox->queue;
    if (queue->count_backlog) {
        fl_inbox_defer(server, request, count_backlog);
    } else {
        answer_backlog(request, queue->backlog(queue));
    }
}

static const fl_route routes[] = {
    {"GET", "/api/v1/queue", FL_ACCESS_MEMBER, .handle = describe_queue},
    {"GET", "/ready", FL_ACCESS_PUBLIC, .handle = fl_handle_ready},
    {0}};

static void complain(const char *what, const fl_error *error) {
    fl_log(FL_LOG_ERROR, what, FL_LOG_TEXT("error", error->message));
}

static uint64_t limit_or_none(uint64_t setting) {
    return setting == FL_NEVER ? 0 : setting;
}

static fl_pipeline *start_pipeline(fl_server *server, fl_error *error) {
    const fl_settings *settings = &server->settings;
    fl_symbolication *shared = server->symbolication;
    fl_pipeline_options options = {
        .plant = {.folder = server->inbox->folder,
                  .queue = server->inbox->queue,
                  .events = server->inbox->events,
                  .registry = server->inbox->registry,
                  .symbols = {settings->store, &shared->files, shared->fetcher, &shared->sources},
                  .complain = complain},
        .worker_count = settings->inbox_workers,
        .retention = {.max_age_ms = limit_or_none(settings->inbox_max_age),
                      .max_bytes = limit_or_none(settings->inbox_max_size)},
        .trim_interval_ms = settings->inbox_trim_interval};
    return fl_pipeline_start(&options, error);
}

static void stop(fl_server *server) {
    fl_inbox *inbox = server->inbox;
    fl_handler_pool_destroy(inbox->pool);
    inbox->pool = NULL;
    fl_readiness_destroy(inbox->readiness);
    inbox->readiness = NULL;
    if (inbox->pipeline) {
        fl_pipeline_stop(inbox->pipeline);
    }
    fl_inbox_close_queue(inbox);
}

static void release(fl_server *server) {
    fl_inbox *inbox = server->inbox;
    fl_handler_pool_destroy(inbox->pool);
    fl_readiness_destroy(inbox->readiness);
    if (inbox->pipeline) {
        fl_pipeline_destroy(inbox->pipeline);
    }
    fl_inbox_close_stores(inbox);
    free(inbox);
    server->inbox = NULL;
}

static bool start(fl_server *server, fl_error *error) {
    fl_inbox *inbox = server->inbox = calloc(1, sizeof *inbox);
    if (!inbox) {
        return fl_fail_memory(error);
    }
    bool ok = fl_inbox_open_stores(inbox, &server->settings, error) &&
              (inbox->pool = fl_handler_pool_start(server, HANDLER_THREADS, error)) &&
              (inbox->readiness = fl_readiness_start(server, error)) &&
              (!(server->settings.roles & FL_NODE_WORKER) ||
               (inbox->pipeline = start_pipeline(server, error)));
    if (!ok) {
        release(server);
    }
    return ok;
}

static void put_pipeline_metrics(fl_pipeline_counts counts, fl_buffer *out) {
    const char *name = "inbox_events_total";
    fl_put_metric_heading(out, name, "counter", "Events taken from the queue, by their end.");
    fl_put_sample(out, name, "result", "grouped", counts.events);
    fl_put_sample(out, name, "result", "failed", counts.failures);
    fl_put_counter(out, "inbox_revisions_total", "Events read again with late symbols.",
                   counts.revisions);
    fl_put_counter(out, "inbox_store_errors_total", "Batches that went back to the queue.",
                   counts.store_errors);
}

static void put_metrics(fl_server *server, fl_buffer *out) {
    fl_inbox *inbox = server->inbox;
    fl_put_gauge(out, "inbox_backlog", "Messages that are accepted and not yet stored.",
                 inbox->queue->backlog(inbox->queue));
    fl_readiness_put_metrics(inbox->readiness, out);
    if (inbox->pipeline) {
        put_pipeline_metrics(fl_pipeline_count(inbox->pipeline), out);
    }
}

void fl_inbox_note_symbols(const fl_server *server) {
    if (server->inbox->pipeline) {
        fl_pipeline_note_symbols(server->inbox->pipeline);
    }
}

const fl_server_part fl_inbox_part = {
    .routes = routes, .start = start, .stop = stop, .release = release, .put_metrics = put_metrics};
