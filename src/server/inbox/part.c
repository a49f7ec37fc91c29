#include "server/inbox/part.h"

#include "base/json_writer.h"
#include "server/http/answer.h"
#include "server/inbox/handler_pool.h"
#include "server/inbox/stores.h"
#include "server/log.h"
#include "server/metrics.h"

enum { HANDLER_THREADS = 4 };

static void describe_queue(fl_server *server, fl_http_request *request) {
    fl_queue *queue = server->inbox->queue;
    fl_buffer out = {0};
    fl_json_open(&out, NULL, '{');
    fl_json_put_number(&out, "backlog", queue->backlog(queue));
    fl_json_close(&out, '}');
    fl_json_end_line(&out);
    fl_http_answer_json(request, 200, &out);
}

static const fl_route routes[] = {
    {"GET", "/api/v1/queue", FL_ACCESS_MEMBER, .handle = describe_queue}, {0}};

static void stop(fl_server *server) {
    fl_inbox *inbox = server->inbox;
    fl_handler_pool_destroy(inbox->pool);
    inbox->pool = NULL;
    fl_inbox_close_queue(inbox);
}

static void release(fl_server *server) {
    fl_inbox *inbox = server->inbox;
    fl_handler_pool_destroy(inbox->pool);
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
              (inbox->pool = fl_handler_pool_start(server, HANDLER_THREADS, error));
    if (!ok) {
        release(server);
    }
    return ok;
}

static void put_metrics(fl_server *server, fl_buffer *out) {
    fl_inbox *inbox = server->inbox;
    fl_put_gauge(out, "inbox_backlog", "Messages that are accepted and not yet stored.",
                 inbox->queue->backlog(inbox->queue));
}

const fl_server_part fl_inbox_part = {
    .routes = routes, .start = start, .stop = stop, .release = release, .put_metrics = put_metrics};
