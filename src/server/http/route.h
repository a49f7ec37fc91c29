/* What a part of the server says about each address that it answers. */
#pragma once

#include "base/str.h"

typedef struct fl_server fl_server;
typedef struct fl_http_request fl_http_request;

/* Who may call a route. Each level admits those below it. */
typedef enum {
    FL_ACCESS_ADMIN,        /* the admin token or an admin; first, so that it is the default */
    FL_ACCESS_MEMBER,       /* anyone who has signed in too */
    FL_ACCESS_UPLOAD,       /* an upload token too */
    FL_ACCESS_SYMBOLICATOR, /* anyone while these routes are open, else as FL_ACCESS_ADMIN */
    FL_ACCESS_PUBLIC
} fl_access;

/* Which of the settings' limits applies to a body. */
typedef enum {
    FL_BODY_SMALL, /* 1 MiB */
    FL_BODY_FORM,  /* 16 KiB */
    FL_BODY_JSON,
    FL_BODY_CRASH_FILE,
    FL_BODY_ENVELOPE,
    FL_BODY_UPLOAD,
    FL_BODY_KINDS
} fl_body_kind;

/* Takes a body as it arrives. A callback refuses the request by answering it, after which only
 * `release` is called. `begin`, `part` and `release` may be NULL. None of them may defer. */
typedef struct {
    void (*begin)(fl_server *server, fl_http_request *request);
    /* A part of a multipart body starts. The data that follows is that part's. */
    void (*part)(fl_http_request *request, fl_str name, fl_str filename);
    void (*data)(fl_http_request *request, fl_str data);
    /* The request is over, however it ended. Called only with a state that is not NULL. */
    void (*release)(void *state);
} fl_http_stream;

typedef struct {
    const char *method; /* GET answers HEAD too; NULL ends a list of routes */
    /* `{name}` takes one segment, and a last `{name...}` all the rest. A final slash is optional.
     */
    const char *path;
    fl_access access;
    fl_body_kind body;
    bool splits_multipart;        /* when the body is multipart/form-data */
    const fl_http_stream *stream; /* NULL gathers the body in memory */
    /* Runs on an HTTP thread once the body is in, so it must not wait. It answers or defers. */
    void (*handle)(fl_server *server, fl_http_request *request);
} fl_route;
