/* Hot reload from end to end: watching a project's sources, and patching its running app. */
#pragma once

#include "base/error.h"

typedef struct fl_session fl_session;

typedef struct {
    const char *build_path;     /* as for fl_build_open */
    const char *app;            /* its executable or bundle on this machine, or NULL */
    const char *work_folder;    /* absolute, for the patches; NULL for the launch's own */
    const char *pairing_folder; /* NULL for the user's */
    bool owns_pairing_folder;   /* then all that listens there is the app or its children */
    /* With a host, or over USB, the app is sought at `port` and not in the pairing folder. */
    const char *host, *usb_device;
    bool uses_usb;
    uint16_t port;
    bool forbids_code_writes, reruns_tests;
    uint64_t load_address; /* of the executable, for a patch that is only written; or 0 */

    void (*say)(const char *message); /* one line of ours */
    void (*quote)(fl_str lines);      /* what tools printed, and lists */
} fl_session_options;

/* Finds the build. `options` must outlive the session. NULL on failure. */
fl_session *fl_session_open(const fl_session_options *options, fl_error *error);
void fl_session_close(fl_session *session);

/* No save from here on is missed: one that comes before the app does waits for it. */
bool fl_session_watch(fl_session *session, fl_error *error);

/* Reloads each save, through any number of launches, until `stop` is readable. A save that cannot
 * be reloaded is told to the user, and is no failure. */
bool fl_session_run(fl_session *session, int stop, fl_error *error);

/* Writes one patch for the app's files, with no app running. `paths` end with NULL. */
bool fl_session_write_patch(fl_session *session, char *const *paths, const char *output,
                            fl_error *error);
