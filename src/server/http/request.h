/* One HTTP request. It, and every slice that it gives, lives until it is answered. */
#pragma once

#include "base/buffer.h"
#include "server/http/route.h"

#include <sys/socket.h>

/* Each of these gives a slice with a NULL pointer for what is absent. Text is percent-decoded. */
fl_str fl_http_path(const fl_http_request *request);
fl_str fl_http_segment(const fl_http_request *request, const char *name);
fl_str fl_http_query(const fl_http_request *request, const char *name);
fl_str fl_http_header(const fl_http_request *request, const char *name);
fl_str fl_http_cookie(const fl_http_request *request, const char *name);

/* The other end of the connection. */
const struct sockaddr *fl_http_peer(const fl_http_request *request);

/* Visits each value of a query parameter that may be repeated. */
typedef void fl_http_value_visitor(void *context, fl_str value);
void fl_http_each_query(const fl_http_request *request, const char *name,
                        fl_http_value_visitor *visit, void *context);

/* Who may call its route. */
fl_access fl_http_access(const fl_http_request *request);

bool fl_http_is_head(const fl_http_request *request);
/* GET or HEAD. */
bool fl_http_only_reads(const fl_http_request *request);
bool fl_http_is_multipart(const fl_http_request *request);

/* A gathered body has this many readable bytes after it, so a parser needs no copy. */
enum { FL_HTTP_BODY_PADDING = 64 };

/* The gathered body, or the last gathered part with this name. */
fl_str fl_http_body(const fl_http_request *request);
fl_str fl_http_part(const fl_http_request *request, const char *name);

/* Moves the gathered body's memory to the caller, whose slices of it then outlive the request. */
fl_buffer fl_http_take_body(fl_http_request *request);

/* For a stream: its own state, and a limit below its kind's, both set in `begin`. */
void fl_http_set_state(fl_http_request *request, void *state);
void *fl_http_state(const fl_http_request *request);
void fl_http_limit_body(fl_http_request *request, uint64_t limit);
