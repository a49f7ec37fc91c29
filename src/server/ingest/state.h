#pragma once

#include "server/inbox/handler_pool.h"
#include "server/ingest/key_copy.h"
#include "server/ingest/rate_limit.h"

typedef struct fl_ingest {
    fl_handler_pool *pool; /* apart from the dashboard's, so that neither holds up the other */
    fl_key_copy *keys;     /* NULL where the registry is on this machine */
    fl_rate_limit rate_limit;
} fl_ingest;
