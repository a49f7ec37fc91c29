/* The attempts that are under way, each on a thread of its own, so that a slow receiver holds up no
 * other project's alerts. Only the thread of `chore` may use them. */
#pragma once

#include "server/inbox/inbox.h"
#include "triage/work/chore.h"

#include <stdatomic.h>

enum { FL_MAX_SENDERS = 64 };

typedef struct fl_senders fl_senders;

typedef struct {
    fl_senders *all;
    uint64_t project; /* 0 when it is free */
    fl_threads thread;
    atomic_bool is_done;
    bool ok;
    fl_error error;
} fl_sender;

struct fl_senders {
    const fl_server *server;
    fl_chore *chore; /* prompted when an attempt ends */
    atomic_bool is_stopping;
    fl_sender items[FL_MAX_SENDERS];
};

/* Does nothing while the project has an attempt under way, or no sender is free. */
bool fl_senders_start(fl_senders *senders, uint64_t project, fl_error *error);

/* Frees those that are done. False is a failure of our own, and not a receiver's. */
bool fl_senders_collect(fl_senders *senders, fl_error *error);

/* Cuts every attempt short, and waits for it. For any thread, once the chore has stopped. */
void fl_senders_stop(fl_senders *senders);
