#include "reload/session/session.h"

#include "reload/session/attach.h"
#include "reload/session/attempt.h"
#include "reload/session/compile.h"
#include "reload/session/journal.h"

#include <errno.h>
#include <poll.h>

enum { SEEK_MS = 20, SEEK_AFTER_OBSTACLE_MS = 250 };

fl_session *fl_session_open(const fl_session_options *options, fl_error *error) {
    fl_session *session = calloc(1, sizeof *session);
    if (!session) {
        fl_fail_memory(error);
        return NULL;
    }
    session->options = options;
    session->stop = -1;
    session->build = fl_build_open(options->build_path, options->app, error);
    if (!session->build) {
        free(session);
        return NULL;
    }
    return session;
}

void fl_session_close(fl_session *session) {
    fl_session_detach(session);
    fl_target_free(&session->target);
    fl_journal_sweep(session);
    if (session->watcher) {
        fl_watcher_destroy(session->watcher);
    }
    fl_vec_free(&session->backlog);
    fl_buffer_free(&session->pairing_folder);
    fl_build_close(session->build);
    free(session);
}

static bool pair(fl_session *session, fl_error *error) {
    fl_buffer *folder = &session->pairing_folder;
    fl_put_str(folder, fl_str_of(session->options->pairing_folder));
    return (folder->len || fl_pairing_folder(folder, error)) &&
           fl_secret_establish(fl_buffer_cstring(folder), &session->secret, error);
}

bool fl_session_watch(fl_session *session, fl_error *error) {
    session->watcher = fl_watcher_create(error);
    return session->watcher && pair(session, error) && fl_session_watch_folders(session, error);
}

/* A reload may bring what an earlier one lacked, such as a function in a new file. */
static void retry_held(fl_session *session) {
    unsigned newest = session->patch_count;
    for (unsigned held_by = 0;
         session->connection && (held_by = fl_backlog_next_retry(&session->backlog, newest));) {
        fl_session_reload(session, held_by);
    }
}

static void reload_due(fl_session *session) {
    fl_error error;
    if (!fl_session_reload(session, 0)) {
        return;
    }
    session->is_stopgap = false; /* it has the project's code, as an interpreter may */
    retry_held(session);
    /* The new code may include headers from another folder. */
    if (!fl_session_watch_folders(session, &error)) {
        fl_session_say(session, "warning: %s", error.message);
    }
}

static bool is_seeking(const fl_session *session) {
    return !session->connection || session->is_stopgap;
}

static int patience_ms(const fl_session *session) {
    if (session->connection && fl_backlog_has_due(&session->backlog)) {
        return 0;
    }
    if (!is_seeking(session)) {
        return -1;
    }
    bool is_slow = *session->last_obstacle.message || session->connection;
    return is_slow ? SEEK_AFTER_OBSTACLE_MS : SEEK_MS;
}

bool fl_session_run(fl_session *session, int stop, fl_error *error) {
    enum { STOP, SAVES, APP };
    session->stop = stop;
    fl_session_warm_up(session);
    for (;;) {
        int app = session->connection ? fl_connection_socket(session->connection) : -1;
        struct pollfd events[] = {
            [STOP] = {.fd = stop, .events = POLLIN},
            [SAVES] = {.fd = fl_watcher_descriptor(session->watcher), .events = POLLIN},
            [APP] = {.fd = app, .events = POLLIN}};
        if (poll(events, FL_COUNT(events), patience_ms(session)) < 0 && errno != EINTR) {
            return fl_fail_errno(error, "waiting for a save");
        }
        if (events[STOP].revents) {
            return true;
        }
        if (events[APP].revents) {
            fl_session_detach(session);
            continue;
        }
        if (!fl_session_take_saves(session, error)) {
            return false;
        }
        if (is_seeking(session)) {
            fl_session_attach(session);
        }
        if (session->connection && fl_backlog_has_due(&session->backlog)) {
            reload_due(session);
        }
    }
}
