/* Whether the cluster's back ends can be reached. A thread asks them, so no request waits. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_readiness fl_readiness;

/* Watches those that the settings name and the node uses, which may be none. */
fl_readiness *fl_readiness_start(const fl_server *server, fl_error *error);
/* Waits for a question that is under way. Takes NULL. */
void fl_readiness_destroy(fl_readiness *readiness);

/* A node that ingests by a copy of the keys is ready only until that expires, by `fl_now_ms`. */
void fl_readiness_note_keys(fl_readiness *readiness, uint64_t expire_ms);

void fl_handle_ready(fl_server *server, fl_http_request *request);
void fl_readiness_put_metrics(const fl_readiness *readiness, fl_buffer *out);
