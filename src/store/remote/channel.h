/* Asking one source for something over HTTP, within the rules for its owner. */
#pragma once

#include "io/http_client.h"
#include "store/fetch_result.h"
#include "store/remote/context.h"
#include "store/remote/source.h"

#include <pthread.h>

/* Short-lived credentials, which a source's own settings lead to. */
typedef struct {
    fl_buffer header, access_key, secret_key;
    uint64_t expiry; /* in steady milliseconds */
} fl_session;

/* What outlasts one exchange with a source. */
typedef struct {
    pthread_mutex_t session_lock;
    fl_session session;
    atomic_uint errors, timeouts; /* in a row */
    _Atomic uint64_t paused_until;
} fl_source_state;

typedef struct {
    fl_fetch_context *context;
    const fl_source *source;
    fl_source_state *state; /* NULL when only the cache may be asked */
    fl_connections *connections;
} fl_channel;

/* Fills in the transfer's limits. Whatever is not FL_DOWNLOAD_OK comes with a cause. */
fl_download_status fl_channel_exchange(const fl_channel *channel, fl_transfer *transfer,
                                       fl_error *cause);

void fl_session_free(fl_session *session);
