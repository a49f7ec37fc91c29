#include "server/http/dispatch.h"

#include "base/clock.h"
#include "server/http/answer.h"
#include "server/http/body.h"
#include "server/http/reply.h"
#include "server/http/request.h"
#include "server/log.h"

#include <unistd.h>

enum { CLIENT_LEFT = 499 };

static fl_client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static uint64_t fresh_deadline(const fl_dispatcher *dispatcher) {
    return fl_now_ms() + dispatcher->client_timeout_ms;
}

void fl_dispatch_connection(void *context, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode event) {
    fl_dispatcher *dispatcher = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *client = fl_door_client_came(dispatcher->door, socket, fresh_deadline(dispatcher));
    } else {
        fl_door_client_left(dispatcher->door, *client);
    }
}

static void refuse_as_unknown(const fl_dispatcher *dispatcher, fl_http_request *request) {
    fl_buffer methods = {0};
    fl_routes_put_methods(&dispatcher->routes, fl_http_path(request), &methods);
    if (methods.len) {
        fl_http_add_header(request, "Allow", fl_buffer_str(&methods));
        fl_http_fail(request, 405, "this address takes %s", fl_buffer_cstring(&methods));
    } else if (dispatcher->role) {
        fl_http_fail(request, 404, "there is nothing at this address on a node whose role is %s",
                     dispatcher->role);
    } else {
        fl_http_fail(request, 404, "there is nothing at this address");
    }
    fl_buffer_free(&methods);
}

static void refuse_as_stopping(fl_http_request *request) {
    fl_http_fail(request, 503, "the server is stopping");
}

static void begin(fl_dispatcher *dispatcher, fl_http_request *request) {
    request->route_index =
        fl_routes_find(&dispatcher->routes, request->method, fl_http_path(request));
    if (request->route_index == dispatcher->routes.count) {
        refuse_as_unknown(dispatcher, request);
        return;
    }
    request->route = dispatcher->routes.items[request->route_index];
    request->body.limit = dispatcher->body_limits[request->route->body];
    if (dispatcher->refuses_new_requests) {
        refuse_as_stopping(request);
        return;
    }
    dispatcher->admit(dispatcher->server, request, request->route->access);
}

/* Successes are logged only for debugging. An error's answer says why it was one. */
static void record(const fl_dispatcher *dispatcher, const fl_http_request *request,
                   unsigned status) {
    uint64_t duration = fl_now_us() - request->started_us;
    fl_statistics_add(dispatcher->statistics, request->route_index, status, duration);
    fl_log_level level = status >= 500 ? FL_LOG_WARN : status >= 400 ? FL_LOG_INFO : FL_LOG_DEBUG;
    fl_str answer = status >= 400 ? fl_str_trim(fl_buffer_str(&request->answer.body)) : FL_NO_STR;
    fl_log(level, "request", FL_LOG_TEXT("method", request->method),
           FL_LOG_TEXT("path", request->path), FL_LOG_NUMBER("status", status),
           FL_LOG_NUMBER("received_bytes", request->body.received),
           FL_LOG_NUMBER("duration_us", duration), FL_LOG_STR("answer", answer));
}

/* Answers at once, with the rest of the body still to come, and gives up the connection. */
static bool interrupt(const fl_dispatcher *dispatcher, const fl_http_request *request,
                      const fl_client *client) {
    record(dispatcher, request, request->answer.status);
    int socket = dup(client->socket);
    if (socket >= 0) {
        fl_buffer reply = {0};
        fl_put_last_reply(&reply, request->answer.status, request,
                          fl_buffer_str(&request->answer.body));
        fl_door_see_out(dispatcher->door, socket, fl_buffer_str(&reply));
        fl_buffer_free(&reply);
    }
    return false;
}

static bool take_admission(fl_dispatcher *dispatcher, fl_http_request *request, fl_client *client) {
    request->is_deferred = request->awaits_admission = false;
    client->deadline_ms = fresh_deadline(dispatcher);
    if (dispatcher->refuses_all && !request->answer.status) {
        refuse_as_stopping(request);
    } else if (!request->answer.status) {
        fl_body_begin(dispatcher->server, request);
    }
    return !request->answer.status || !fl_body_is_announced(request) ||
           interrupt(dispatcher, request, client);
}

/* libmicrohttpd repeats this first call for a connection that it suspends. */
static bool take_headers(fl_dispatcher *dispatcher, fl_http_request *request, fl_client *client) {
    dispatcher->requests_under_way++;
    client->deadline_ms = FL_NO_DEADLINE;
    begin(dispatcher, request);
    request->awaits_admission = request->is_deferred;
    return request->awaits_admission || take_admission(dispatcher, request, client);
}

static bool take_data(fl_dispatcher *dispatcher, fl_http_request *request, fl_client *client,
                      fl_str data) {
    if (dispatcher->refuses_all && !request->answer.status) {
        refuse_as_stopping(request);
    } else if (!request->answer.status) {
        fl_body_add(request, data);
    }
    /* Each byte earns a millisecond, so a trickle cannot hold a connection and its memory. */
    client->deadline_ms = fl_min(fresh_deadline(dispatcher), client->deadline_ms + data.len);
    return !request->answer.status || interrupt(dispatcher, request, client);
}

static void handle(const fl_dispatcher *dispatcher, fl_http_request *request) {
    if (dispatcher->refuses_all) {
        refuse_as_stopping(request);
        return;
    }
    fl_body_end(request);
    if (!request->answer.status) {
        request->route->handle(dispatcher->server, request);
    }
}

/* Called when the body is in, and again when a deferred answer is. */
static bool finish(const fl_dispatcher *dispatcher, fl_http_request *request, fl_client *client) {
    client->deadline_ms = FL_NO_DEADLINE;
    if (!request->answer.status) {
        handle(dispatcher, request);
        if (request->is_deferred) {
            return true;
        }
    }
    record(dispatcher, request, request->answer.status);
    return fl_reply_queue(request);
}

static fl_http_request *new_request(fl_dispatcher *dispatcher, struct MHD_Connection *connection,
                                    const char *method, const char *path) {
    fl_http_request *request = malloc(sizeof *request);
    if (request) {
        *request = (fl_http_request){.connection = connection,
                                     .method = method,
                                     .path = path,
                                     .started_us = fl_now_us(),
                                     .body.memory = &dispatcher->body_memory,
                                     .answer.file = -1};
    }
    return request;
}

enum MHD_Result fl_dispatch(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *data,
                            size_t *data_size, void **state) {
    (void)version;
    fl_dispatcher *dispatcher = context;
    fl_client *client = client_of(connection);
    if (!client) {
        return MHD_NO;
    }
    bool goes_on = false;
    dispatcher->calls_under_way++;
    if (!*state) {
        *state = new_request(dispatcher, connection, method, path);
        goes_on = *state && take_headers(dispatcher, *state, client);
    } else if (((fl_http_request *)*state)->awaits_admission) {
        goes_on = take_admission(dispatcher, *state, client);
    } else if (*data_size) {
        goes_on = take_data(dispatcher, *state, client, (fl_str){data, *data_size});
        *data_size = 0;
    } else {
        goes_on = finish(dispatcher, *state, client);
    }
    dispatcher->calls_under_way--;
    return goes_on ? MHD_YES : MHD_NO;
}

void fl_dispatch_end(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode cause) {
    (void)cause;
    fl_dispatcher *dispatcher = context;
    fl_http_request *request = *state;
    if (!request) {
        return;
    }
    if (!request->answer.status) {
        record(dispatcher, request, CLIENT_LEFT);
    }
    client_of(connection)->deadline_ms = fresh_deadline(dispatcher);
    fl_body_release(request);
    fl_buffer_free(&request->answer.body);
    if (request->answer.file >= 0) {
        close(request->answer.file);
    }
    fl_vec_free(&request->added_headers);
    fl_arena_free(&request->arena);
    free(request);
    *state = NULL;
    dispatcher->requests_under_way--;
}
