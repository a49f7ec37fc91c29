/* Symbolicator's /symbolicate-js. */
#pragma once

#include "io/json.h"
#include "report/request.h"
#include "store/search.h"

/* False when the request has the wrong shape. */
bool fl_js_request_check(fl_json request, fl_error *error);

/* For a request that has been checked. Output that passes `max_size` is abandoned. Scraping
 * may take `seconds` in all. */
void fl_answer_js_request(fl_search *search, fl_json request, unsigned seconds, size_t max_size,
                          fl_buffer *out);
