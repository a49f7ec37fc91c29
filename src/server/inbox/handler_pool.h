/* The few threads on which routes wait for the inbox's stores. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_handler_pool fl_handler_pool;

fl_handler_pool *fl_handler_pool_start(fl_server *server, fl_error *error);
/* Lets the handlers that run finish, and answers 503 to the requests that wait. */
void fl_handler_pool_destroy(fl_handler_pool *pool);
