/* One request to manage projects, or something of one. */
#pragma once

#include "io/json_values.h"
#include "server/dashboard/json_parts.h"
#include "server/inbox/inbox.h"
#include "triage/registry/projects.h"

typedef struct {
    fl_server *server;
    fl_http_request *request;
    fl_arena *arena;
    fl_event_store *events;
    fl_registry *registry;
    fl_project project; /* the one in the path, if the route has one */
    fl_json body;       /* an object, or absent when none was sent */

    fl_buffer *out;
    fl_error *error;
    unsigned status; /* while it is 0, success is 200, and failure is the stores' and 503 */
} fl_order;

/* Adds the answer's members to an object that is open, or fails. */
typedef bool fl_order_handler(fl_order *order);

void fl_answer_order(fl_server *server, fl_http_request *request, fl_arena *arena,
                     fl_order_handler *handle);

/* False, with the fault laid on the request. */
#define fl_order_refuse(order, code, ...)                                                          \
    ((order)->status = (code), fl_fail((order)->error, __VA_ARGS__))
