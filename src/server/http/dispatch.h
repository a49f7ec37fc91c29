/* A request's life on an HTTP thread: route, admission, body, handler, answer. */
#pragma once

#include "server/http/door.h"
#include "server/http/exchange.h"
#include "server/http/statistics.h"

#include <microhttpd.h>

typedef struct {
    fl_server *server;
    fl_routes routes;
    /* Refuses a request by answering it. */
    void (*admit)(fl_server *server, fl_http_request *request, fl_access access);
    const char *role;
    uint64_t body_limits[FL_BODY_KINDS];
    fl_body_memory body_memory;
    uint64_t client_timeout_ms;
    fl_door *door;
    fl_route_statistics *statistics;

    atomic_bool refuses_new_requests, refuses_all;
    atomic_uint_fast64_t requests_under_way, calls_under_way;
} fl_dispatcher;

/* libmicrohttpd's callbacks. `context` is the dispatcher. */
void fl_dispatch_connection(void *context, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode event);
enum MHD_Result fl_dispatch(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *data,
                            size_t *data_size, void **state);
void fl_dispatch_end(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode cause);
