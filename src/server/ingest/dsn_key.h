/* The key of a DSN, with which an SDK shows that it may send to a project. */
#pragma once

#include "server/inbox/inbox.h"

/* From X-Sentry-Auth, Authorization or the query. Empty when there is none. */
fl_str fl_key_of_request(const fl_http_request *request);
fl_str fl_key_of_dsn(fl_str dsn);

/* The project in the request's path. Gives 0, having answered, unless the key may send to it now.
 */
uint64_t fl_admit_key(fl_server *server, fl_http_request *request, fl_str key);
