#include "server/http/service.h"

#include "base/clock.h"
#include "server/http/dispatch.h"
#include "server/metrics.h"

#include <limits.h>
#include <poll.h>

/* Half of it takes a body's next piece, and a request's headers must fit in it. */
enum { CONNECTION_MEMORY = 128 << 10 };
enum { LAST_ANSWERS_MS = 1000, STOP_CHECK_MS = 5 };

struct fl_http_service {
    fl_dispatcher dispatcher;
    struct MHD_Daemon *daemon;
};

static struct MHD_Daemon *start_daemon(const fl_http_options *options, fl_dispatcher *dispatcher) {
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_THREAD_POOL_SIZE, options->threads > 1 ? (intptr_t)options->threads : 0, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        /* The door keeps the limit, and the time while a request arrives. */
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)(options->client_timeout_ms / 1000 + 2), NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)fl_dispatch_connection, dispatcher},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)fl_dispatch_end, dispatcher},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags =
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
    return MHD_start_daemon(flags, 0, NULL, NULL, fl_dispatch, dispatcher, MHD_OPTION_ARRAY, items,
                            MHD_OPTION_END);
}

bool fl_http_start(const fl_http_options *options, fl_http_service **service, fl_error *error) {
    fl_http_service *made = *service = calloc(1, sizeof *made);
    if (!made) {
        return fl_fail_memory(error);
    }
    fl_dispatcher *dispatcher = &made->dispatcher;
    *dispatcher =
        (fl_dispatcher){.server = options->server,
                        .role = options->role,
                        .routes = options->routes,
                        .admit = options->admit,
                        .body_memory.limit = options->max_body_memory,
                        .client_timeout_ms = options->client_timeout_ms,
                        .door = fl_door_create(options->listening_socket, options->max_connections),
                        .statistics = fl_statistics_create(&options->routes)};
    memcpy(dispatcher->body_limits, options->body_limits, sizeof options->body_limits);
    if (!dispatcher->door || !dispatcher->statistics) {
        return fl_fail_memory(error);
    }
    made->daemon = start_daemon(options, dispatcher);
    return made->daemon ? fl_door_open(dispatcher->door, made->daemon, error)
                        : fl_fail(error, "libmicrohttpd could not start its threads");
}

/* Stopping is rare, so it looks now and then rather than have every request signal. */
static void wait_for_zero(const atomic_uint_fast64_t *count, uint64_t timeout_ms) {
    uint64_t started = fl_now_ms();
    while (*count && fl_now_ms() - started < timeout_ms) {
        poll(NULL, 0, STOP_CHECK_MS);
    }
}

void fl_http_drain(fl_http_service *service, uint64_t timeout_ms) {
    fl_dispatcher *dispatcher = &service->dispatcher;
    dispatcher->refuses_new_requests = true;
    fl_door_shut(dispatcher->door);
    wait_for_zero(&dispatcher->requests_under_way, timeout_ms);
    dispatcher->refuses_all = true;
    wait_for_zero(&dispatcher->calls_under_way, UINT64_MAX);
}

void fl_http_destroy(fl_http_service *service) {
    if (!service) {
        return;
    }
    fl_dispatcher *dispatcher = &service->dispatcher;
    if (service->daemon) {
        wait_for_zero(&dispatcher->requests_under_way, LAST_ANSWERS_MS);
        fl_door_stop(dispatcher->door);
        MHD_stop_daemon(service->daemon);
    }
    if (dispatcher->door) {
        fl_door_destroy(dispatcher->door);
    }
    free(dispatcher->statistics);
    free(service);
}

void fl_http_put_metrics(fl_http_service *service, fl_buffer *out) {
    fl_dispatcher *dispatcher = &service->dispatcher;
    fl_connection_counts connections = fl_door_count(dispatcher->door);
    fl_put_gauge(out, "http_connections", "Open connections.", connections.open);
    fl_put_counter(out, "http_connections_refused_total", "Connections past max_connections.",
                   connections.refused);
    fl_put_counter(out, "http_connections_timed_out_total", "Connections ended as idle or slow.",
                   connections.timed_out);
    fl_put_gauge(out, "http_requests_under_way", "Requests whose answer is not yet sent.",
                 dispatcher->requests_under_way);
    fl_put_gauge(out, "http_body_bytes", "Request bodies held in memory.",
                 dispatcher->body_memory.used);
    fl_statistics_put(dispatcher->statistics, &dispatcher->routes, out);
}
