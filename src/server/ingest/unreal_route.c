#include "server/ingest/unreal_route.h"

#include "report/read/unreal/archive.h"
#include "server/http/answer.h"
#include "server/ingest/delivery.h"
#include "server/ingest/dsn_key.h"
#include "triage/intake/ids.h"

static bool is_archive(fl_str body, uint64_t limit, fl_error *error) {
    fl_unreal_archive archive;
    fl_buffer unpacked = {0};
    bool ok = fl_unreal_archive_open(&archive, fl_str_as_bytes(body), limit, &unpacked, error);
    fl_buffer_free(&unpacked);
    return ok;
}

void fl_accept_unreal_archive(fl_server *server, fl_http_request *request, fl_arena *arena) {
    (void)arena;
    fl_message message = {.kind = FL_MESSAGE_REPORT,
                          .project = fl_admit_key(server, request, fl_http_segment(request, "key")),
                          .name = FL_STR("crash.ue4crash")};
    if (!message.project) {
        return;
    }
    fl_str body = fl_http_body(request);
    fl_error error;
    if (!is_archive(body, server->settings.envelope_max_bytes, &error)) {
        fl_http_fail(request, 400, "%s", error.message);
    } else if (!fl_id_of_contents(body, &message.id, &error)) {
        fl_http_fail(request, 503, "%s", error.message);
    } else {
        fl_delivery delivery = {.is_answer_text = true};
        fl_delivery_add(&delivery, message, body);
        fl_put(&delivery.answer, fl_uuid_format(message.id, FL_UUID_DASHED).text);
        fl_delivery_send(&delivery, server->inbox->queue, request);
    }
}
