/* What the files of a session share. */
#pragma once

#include "reload/connection.h"
#include "reload/session/backlog.h"
#include "reload/session/options.h"
#include "reload/session/target.h"
#include "reload/watch/watcher.h"

struct fl_session {
    const fl_session_options *options;
    fl_build *build;
    fl_watcher *watcher;
    fl_backlog backlog;
    unsigned patch_count;
    int stop; /* readable when the session is to end, or -1 */

    fl_buffer pairing_folder;
    fl_secret secret;
    fl_connection *connection; /* NULL between launches */
    bool is_stopgap;           /* it leads to a shell or the like, which may yet start the app */
    fl_error last_obstacle;    /* to connecting, so that each is told once */
    uint64_t lost_launch;      /* one whose patches could not be taken over */
    fl_target target;
};

static inline const char *fl_session_work_folder(const fl_session *session) {
    return session->options->work_folder ? session->options->work_folder : session->target.folder;
}

FL_PRINTF(2) void fl_session_say(const fl_session *session, const char *format, ...);

/* Moves what the watcher has seen to the backlog. */
bool fl_session_take_saves(fl_session *session, fl_error *error);

/* Watches each folder in which the build is now known to have a source or a header. */
bool fl_session_watch_folders(fl_session *session, fl_error *error);
