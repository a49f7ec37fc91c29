/* The reload session of `faultline run`. It is a process of its own, so that it compiles in the
 * user's environment, and its work never delays a signal or a crash report. */
#pragma once

#include "base/arena.h"
#include "reload/session/session.h"

#include <sys/types.h>

typedef struct {
    fl_session_options options;
    pid_t process; /* 0 when it has not started */
    int lifeline;  /* it ends when this is closed */
} fl_reloader;

/* Returns once the sources are watched. Call it before the environment changes. */
bool fl_reloader_start(fl_reloader *reloader, const char *scratch, const char *keep_folder,
                       fl_arena *arena, fl_error *error);

void fl_reloader_stop(fl_reloader *reloader);
