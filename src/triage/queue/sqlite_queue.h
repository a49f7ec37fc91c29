/* The queue in one SQLite file, for one process at a time. */
#pragma once

#include "triage/queue/queue.h"

/* While `max_bytes` of packed bodies wait, further messages are refused. */
fl_queue *fl_sqlite_queue_open(const char *path, uint64_t max_bytes, fl_error *error);
