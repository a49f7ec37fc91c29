/* Putting an answer on the wire. */
#pragma once

#include "server/http/exchange.h"

/* Hands the request's answer to libmicrohttpd. False when the connection must be closed. */
bool fl_reply_queue(fl_http_request *request);

/* A whole JSON reply that ends its connection. libmicrohttpd cannot send one in the middle of a
 * body, or before it has taken a connection. `request` may be NULL. */
void fl_put_last_reply(fl_buffer *out, unsigned status, const fl_http_request *request,
                       fl_str json);
