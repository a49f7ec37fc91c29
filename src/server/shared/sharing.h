/* A node's hold on the symbols that a cluster shares. Thread-safe; all of it waits on the network.
 */
#pragma once

#include "io/s3/bucket.h"
#include "server/server.h"
#include "store/open_files.h"
#include "store/remote/fetcher.h"
#include "triage/registry/registry.h"
#include "triage/sql/lock.h"
#include "triage/work/chore.h"

#include <stdatomic.h>

typedef struct fl_sharing {
    fl_file_supplier supplier;
    const fl_server *server;
    fl_registry *registry;
    fl_bucket *bucket;
    fl_fetcher *fetcher; /* whose cache is used; its owner sets this */
    atomic_bool is_stopping;
    /* In steady milliseconds. Objects whose digests hash alike share a time. */
    _Atomic uint64_t bucket_rests_until, object_rests_until[1024];

    pthread_mutex_t mirror_lock;
    _Atomic uint64_t serial; /* of the last change that the mirror has */
    _Atomic uint64_t looks_begun;
    atomic_bool has_been_current, has_lost_registry;

    fl_chore following, warming, sweeping;
    uint64_t announced_serial;
    bool is_warm;

    _Atomic uint64_t downloads, failures;
} fl_sharing;

fl_bucket *fl_open_bucket_of(const fl_settings *settings, fl_error *error);

/* After a failure, what can do without the bucket leaves it alone for a while. */
bool fl_bucket_is_resting(const fl_sharing *sharing);
/* Logs a request that was begun at `began_ms`, and sets the time until which its cause rests. */
void fl_note_bucket_failure(fl_sharing *sharing, _Atomic uint64_t *rests_until, uint64_t began_ms,
                            const fl_error *error);

/* Downloads an object that need not be there. */
bool fl_try_bucket(fl_sharing *sharing, const char *name, const char *path);

/* Waits until no other node does the work that is named, and gives the lock to release afterwards.
 * Without PostgreSQL it gives up, and the work may be done twice. */
fl_lock fl_await_turn(fl_sharing *sharing, const char *name);
