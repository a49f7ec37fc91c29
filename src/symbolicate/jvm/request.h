/* Symbolicator's /symbolicate-jvm. */
#pragma once

#include "io/json.h"
#include "store/provider.h"

/* False when the request has the wrong shape. */
bool fl_jvm_request_check(fl_json request, fl_error *error);

/* For a request that has been checked. Output that passes `max_size` is abandoned. */
void fl_answer_jvm_request(fl_provider *provider, fl_json request, size_t max_size, fl_buffer *out);
