#pragma once

#include "io/json.h"
#include "server/http/request.h"

/* Parses the body. NULL when it is not JSON, and then the request has been answered with 400. */
fl_json_document *fl_http_json_body(fl_http_request *request, fl_json *root);
