/* Answering a request, exactly once. The request must not be touched afterwards. */
#pragma once

#include "base/buffer.h"
#include "server/http/route.h"

/* Comes before the answer. `name` is a literal, and `value` is copied; one with a line break is
 * dropped. It replaces a default of that name, such as Retry-After. */
void fl_http_add_header(fl_http_request *request, const char *name, fl_str value);

/* These two take the buffer's memory and leave it empty. One that has failed becomes a 500. */
void fl_http_answer(fl_http_request *request, unsigned status, const char *content_type,
                    fl_buffer *body);
void fl_http_answer_json(fl_http_request *request, unsigned status, fl_buffer *body);

/* Copies `body`. */
void fl_http_answer_text(fl_http_request *request, unsigned status, const char *content_type,
                         fl_str body);

/* Sends a whole regular file with status 200, and closes the descriptor. */
void fl_http_answer_file(fl_http_request *request, const char *content_type, int descriptor);

/* {"detail": "..."}. A 429 or 503 carries Retry-After. */
FL_PRINTF(3) void fl_http_fail(fl_http_request *request, unsigned status, const char *format, ...);

/* Lets a route's `handle` return without an answer. Any thread may give one from here on, and one
 * must, even if the client has gone. Call this before another thread can see the request. */
void fl_http_defer(fl_http_request *request);

/* `admit` may defer too. It then ends with an answer, or with this. */
void fl_http_let_in(fl_http_request *request);
