/* Where tokens and sign-ins are in PostgreSQL, the threads on which a request waits to be admitted.
 * They are apart from the inbox's, which a slow event store can hold up. */
#pragma once

#include "server/inbox/inbox.h"

extern const fl_server_part fl_admission_part;

/* Runs `decide` on one of them. It ends with fl_http_let_in, or with an answer. */
void fl_defer_admission(fl_server *server, fl_http_request *request, fl_inbox_handler *decide);
