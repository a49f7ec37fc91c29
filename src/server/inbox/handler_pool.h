/* The few threads on which routes wait for the inbox's stores. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_handler_pool fl_handler_pool;

fl_handler_pool *fl_handler_pool_start(fl_server *server, size_t thread_count, fl_error *error);

/* As fl_inbox_defer, on this pool. */
void fl_handler_pool_submit(fl_handler_pool *pool, fl_http_request *request,
                            fl_inbox_handler *handler);

/* Lets the handlers that run finish, and answers 503 to the requests that wait. */
void fl_handler_pool_destroy(fl_handler_pool *pool);
