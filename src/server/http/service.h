/* The HTTP service: libmicrohttpd's threads, and the door before them. */
#pragma once

#include "server/http/router.h"

typedef struct fl_http_service fl_http_service;

typedef struct {
    fl_server *server; /* passed to every callback */
    fl_routes routes;  /* borrowed */
    /* Sees each request's headers first, and refuses one by answering it. */
    void (*admit)(fl_server *server, fl_http_request *request, fl_access access);
    const char *role;     /* named to those who ask for an unknown address; may be NULL */
    int listening_socket; /* taken over */
    uint64_t threads, max_connections, client_timeout_ms;
    uint64_t body_limits[FL_BODY_KINDS], max_body_memory;
} fl_http_options;

/* Sets `*service` before the first request comes in. Destroy it after a failure too. */
bool fl_http_start(const fl_http_options *options, fl_http_service **service, fl_error *error);

/* Takes no new requests, and gives those under way this long. After it, no handler runs. */
void fl_http_drain(fl_http_service *service, uint64_t timeout_ms);

/* Every deferred request must have been answered. */
void fl_http_destroy(fl_http_service *service);

void fl_http_put_metrics(fl_http_service *service, fl_buffer *out);
