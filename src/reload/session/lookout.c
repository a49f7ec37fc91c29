#include "reload/session/lookout.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static void *look_out(void *context) {
    enum { DISMISSED, STOP, SAVES };
    fl_lookout *lookout = context;
    fl_session *session = lookout->session;
    struct pollfd events[] = {
        [DISMISSED] = {.fd = lookout->own_end, .events = POLLIN},
        [STOP] = {.fd = session->stop, .events = POLLIN},
        [SAVES] = {.fd = fl_watcher_descriptor(session->watcher), .events = POLLIN}};
    do {
        poll(events, FL_COUNT(events), -1);
    } while (!events[DISMISSED].revents && !events[STOP].revents &&
             fl_session_take_saves(session, &lookout->error) &&
             !fl_backlog_overtakes(&session->backlog, lookout->batch));
    shutdown(lookout->own_end, SHUT_WR);
    return NULL;
}

bool fl_lookout_start(fl_lookout *lookout, fl_session *session, const fl_build_commands *batch,
                      fl_error *error) {
    *lookout = (fl_lookout){.cancel = -1, .session = session, .batch = batch};
    if (!session->watcher) {
        return true;
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return fl_fail_errno(error, "a socket pair");
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    lookout->cancel = ends[0];
    lookout->own_end = ends[1];
    if (pthread_create(&lookout->thread, NULL, look_out, lookout) != 0) {
        close(ends[0]);
        close(ends[1]);
        return fl_fail(error, "cannot start a thread");
    }
    return true;
}

bool fl_lookout_stop(fl_lookout *lookout, fl_error *error) {
    if (lookout->cancel >= 0) {
        shutdown(lookout->cancel, SHUT_WR);
        pthread_join(lookout->thread, NULL);
        close(lookout->cancel);
        close(lookout->own_end);
    }
    return !*lookout->error.message || fl_fail(error, "%s", lookout->error.message);
}
