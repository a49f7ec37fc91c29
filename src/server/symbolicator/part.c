#include "server/symbolicator/part.h"

#include "io/json_values.h"
#include "server/metrics.h"
#include "server/remote.h"
#include "server/shared/sharing.h"
#include "server/symbolicator/routes.h"
#include "server/symbolicator/state.h"

static void release(fl_server *server) {
    fl_symbolication *shared = server->symbolication;
    if (shared->fetcher) {
        fl_fetcher_destroy(shared->fetcher);
    }
    fl_open_files_free(&shared->files);
    fl_sources_free(&shared->sources);
    free(shared);
    server->symbolication = NULL;
}

static void close_idle_files(void *files) {
    fl_open_files_trim(files);
}

static bool add_sources(fl_sources *sources, const fl_settings *settings, fl_error *error) {
    return fl_sources_add_options(sources, &settings->source_options, error) &&
           (sources->list.count || !fl_json_exists(settings->sources) ||
            fl_sources_add_json(sources, settings->sources, FL_OPERATORS_SOURCE, error));
}

static bool start(fl_server *server, fl_error *error) {
    const fl_settings *settings = &server->settings;
    fl_symbolication *shared = server->symbolication = calloc(1, sizeof *shared);
    if (!shared) {
        return fl_fail_memory(error);
    }
    fl_open_files_init(&shared->files);
    bool ok = add_sources(&shared->sources, settings, error);
    shared->fetcher = ok ? fl_server_fetcher_create(server) : NULL;
    if (server->sharing) {
        server->sharing->fetcher = shared->fetcher;
        shared->files.supplier = &server->sharing->supplier;
    }
    if (ok && (shared->fetcher || fl_fail_memory(error))) {
        fl_jobs_settings limits = {.max_running = settings->max_concurrent_requests,
                                   .max_running_size = settings->max_body_memory,
                                   .time_limit = settings->request_timeout,
                                   .retention = settings->result_retention,
                                   .each_minute = close_idle_files,
                                   .context = &shared->files};
        shared->jobs = fl_jobs_create(&limits, error);
    }
    if (!shared->jobs) {
        release(server);
    }
    return server->symbolication;
}

/* Clients get a 503, which they retry, rather than a result whose downloads were cut short. */
static void stop(fl_server *server) {
    fl_symbolication *shared = server->symbolication;
    fl_jobs_refuse(shared->jobs);
    fl_fetcher_stop(shared->fetcher);
    fl_jobs_destroy(shared->jobs);
}

static void put_metrics(fl_server *server, fl_buffer *out) {
    fl_symbolication *shared = server->symbolication;
    fl_job_counts jobs = fl_jobs_count(shared->jobs);
    const char *name = "symbolications_total";
    fl_put_metric_heading(out, name, "counter", "Requests to symbolicate, by how they ended.");
    fl_put_sample(out, name, "status", "completed", shared->completed);
    fl_put_sample(out, name, "status", "failed", shared->failed);
    fl_put_counter(out, "jobs_started_total", "Requests that could not be answered at once.",
                   jobs.started);
    fl_put_counter(out, "jobs_refused_total", "Requests refused for want of room.", jobs.refused);
    fl_put_counter(out, "jobs_timed_out_total", "Requests that were given up.", jobs.timed_out);
    fl_put_gauge(out, "jobs_running", "Requests being worked on in the background.", jobs.running);
    fl_put_gauge(out, "job_results_kept", "Results that can be polled.", jobs.kept);
    fl_put_gauge(out, "open_symbol_files", "Indexes and source bundles that are open.",
                 fl_open_files_count(&shared->files));
    fl_put_fetcher_metrics(shared->fetcher, out);
}

const fl_server_part fl_symbolication_part = {
    .start = start, .stop = stop, .release = release, .put_metrics = put_metrics};

const fl_server_part fl_symbolicator_part = {.routes = fl_symbolicator_routes};
