/* Watching for saves while compilers run, so that work which has become useless can be stopped. */
#pragma once

#include "reload/session/state.h"

#include <pthread.h>

typedef struct {
    int cancel; /* readable once the batch is overtaken or the session is to end; may be -1 */

    fl_session *session;
    const fl_build_commands *batch;
    int own_end; /* of the socket pair */
    pthread_t thread;
    fl_error error;
} fl_lookout;

/* Until the stop, which must follow a success, the session's build and backlog are not to be used.
 */
bool fl_lookout_start(fl_lookout *lookout, fl_session *session, const fl_build_commands *batch,
                      fl_error *error);
bool fl_lookout_stop(fl_lookout *lookout, fl_error *error);
