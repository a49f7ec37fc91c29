/* The server's fetcher, which converts in children. */
#pragma once

#include "server/server.h"
#include "store/remote/fetcher.h"

/* Its context is the server's children. */
fl_converter fl_convert_in_child;

/* A timeout from the settings, as a transfer takes it. */
unsigned fl_transfer_seconds(uint64_t milliseconds);

/* NULL when out of memory. */
fl_fetcher *fl_server_fetcher_create(fl_server *server);

void fl_put_fetcher_metrics(fl_fetcher *fetcher, fl_buffer *out);
