/* Hot reload from end to end: watching a project's sources, and patching its running app. */
#pragma once

#include "reload/session/options.h"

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
