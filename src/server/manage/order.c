#include "server/manage/order.h"

#include "server/dashboard/view.h"
#include "server/http/answer.h"

static bool find_project(fl_order *order) {
    fl_str segment = fl_http_segment(order->request, "project");
    uint64_t id = 0;
    if (fl_parse_row_id(segment, &id) &&
        !fl_registry_project(order->registry, id, order->arena, &order->project, order->error)) {
        return false;
    }
    return !segment.ptr || order->project.id ||
           fl_order_refuse(order, 404, "there is no such project");
}

static bool read_body(fl_order *order, fl_json_document **document) {
    fl_str text = fl_http_body(order->request);
    const char *cause = NULL;
    if (!text.len) {
        return true;
    }
    if (!(*document = fl_json_parse(text.ptr, text.len, &order->body, &cause))) {
        return fl_order_refuse(order, 400, "the body is not JSON: %s", cause);
    }
    return fl_json_type_of(order->body) == FL_JSON_OBJECT ||
           fl_order_refuse(order, 422, "the body must be a JSON object");
}

static void answer(fl_order *order) {
    fl_json_close(order->out, '}');
    fl_json_end_line(order->out);
    fl_http_add_header(order->request, "Cache-Control", FL_STR("no-store"));
    if (order->status == 204) {
        fl_http_answer_text(order->request, 204, NULL, FL_NO_STR);
    } else {
        fl_http_answer_json(order->request, order->status ? order->status : 200, order->out);
    }
}

void fl_answer_order(fl_server *server, fl_http_request *request, fl_arena *arena,
                     fl_order_handler *handle) {
    fl_buffer out = {0};
    fl_error error;
    fl_json_document *document = NULL;
    fl_order order = {.server = server,
                      .request = request,
                      .arena = arena,
                      .events = server->inbox->events,
                      .registry = server->inbox->registry,
                      .out = &out,
                      .error = &error};
    fl_json_open(&out, NULL, '{');
    if (find_project(&order) && read_body(&order, &document) && handle(&order)) {
        answer(&order);
    } else {
        fl_http_fail(request, order.status >= 400 ? order.status : 503, "%s", error.message);
    }
    fl_json_destroy(document);
    fl_buffer_free(&out);
}
