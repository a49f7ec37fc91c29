#include "server/http/json_body.h"

#include "server/http/answer.h"

fl_json_document *fl_http_json_body(fl_http_request *request, fl_json *root) {
    fl_str body = fl_http_body(request);
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(body.ptr, body.len, root, &cause);
    if (!document) {
        fl_http_fail(request, 400, "the body is not JSON: %s", cause);
    }
    return document;
}
