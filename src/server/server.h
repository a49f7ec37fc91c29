/* The state that routes share, and the parts that the server is made of. */
#pragma once

#include "server/child.h"
#include "server/http/request.h"
#include "server/settings.h"

/* Who may call Symbolicator's routes without a token. */
typedef enum { FL_OPEN_TO_NOBODY, FL_OPEN_TO_THIS_MACHINE, FL_OPEN_TO_ALL } fl_openness;

struct fl_server {
    fl_settings
        settings; /* the data, store and cache folders exist, and their paths are absolute */
    fl_children *children;
    struct fl_http_service *http;
    struct fl_tokens *tokens;
    const char *address; /* HOST:PORT */
    fl_openness openness;
    const struct fl_server_part *const *parts; /* ends with NULL */

    /* Each is set by its part's `start`. */
    struct fl_sharing *sharing; /* NULL unless a cluster shares the store */
    struct fl_symbolication *symbolication;
    struct fl_uploads *uploads;
    struct fl_inbox *inbox;
    struct fl_admission *admission; /* NULL unless the registry is in PostgreSQL */
    struct fl_ingest *ingest;
    struct fl_handler_pool *password_pool;
};

/* server/parts.c lists them. Every function may be NULL. */
typedef struct fl_server_part {
    const fl_route *routes;
    /* Before the first request. One that fails leaves nothing to stop or release. */
    bool (*start)(fl_server *server, fl_error *error);
    /* No handler runs any more, and children fail at once. Answers every deferred request, and
     * ends the part's threads. */
    void (*stop)(fl_server *server);
    /* After the last request has gone. */
    void (*release)(fl_server *server);
    /* Appends to /metrics, with server/metrics.h. Runs on an HTTP thread. */
    void (*put_metrics)(fl_server *server, fl_buffer *out);
} fl_server_part;

/* Appends the address at which this request's client reaches the server, with no final slash. */
void fl_put_server_url(fl_buffer *out, const fl_server *server, const fl_http_request *request);
