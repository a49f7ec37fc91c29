#pragma once

#include "server/inbox/handler_pool.h"
#include "server/ingest/rate_limit.h"

typedef struct fl_ingest {
    fl_handler_pool *pool; /* apart from the dashboard's, so that neither holds up the other */
    fl_rate_limit rate_limit;
} fl_ingest;
