/* What outlives a command, so that the next can go on patching the same launch. Each launch has a
 * folder under the pairing folder, with a list of the patches that it took. Their files are there
 * too, unless the command keeps them elsewhere. */
#pragma once

#include "reload/patch.h"
#include "reload/session/state.h"

/* Makes the launch's folder, and brings a target that has only the app's own images up to date. */
bool fl_journal_open(fl_session *session, const fl_process *process, fl_error *error);

/* Lists a patch that has been committed. */
bool fl_journal_add(const fl_session *session, const fl_patch *patch, fl_error *error);

/* Removes the folders of launches that have ended. */
void fl_journal_sweep(fl_session *session);
