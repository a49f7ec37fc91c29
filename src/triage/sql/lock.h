/* A lock among all the processes that share a database. It ends with its holder's process, or with
 * that one's connection, so the work that it guards must be safe to do twice. */
#pragma once

#include "triage/sql/lock_state.h"
#include "triage/sql/sql.h"

/* Not yet held. A database that one process has to itself grants every lock. */
fl_lock fl_lock_named(fl_database *database, fl_str name);

/* Takes the lock if it is free, and does not wait for it. A holder calls this again to learn
 * whether it still is one. False, and not held, when the database cannot be reached. */
bool fl_lock_try(fl_lock *lock, bool *is_held, fl_error *error);

/* Does nothing to one that is not held. */
void fl_lock_release(fl_lock *lock);
