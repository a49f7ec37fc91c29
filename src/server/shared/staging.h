/* Changing the shared store with what changes a local one.
 *
 * The change runs on an empty store. If it touches ids that the cluster knows, it runs again on
 * copies of their files, so that the better index wins and parts that came apart are joined. Its
 * result is committed only if none of those ids has changed meanwhile. */
#pragma once

#include "server/shared/sharing.h"

/* False leaves the shared store as it is, which is no failure. */
typedef bool fl_store_change(void *context, const char *store);

/* `work` is a folder for the stores that are made. */
bool fl_change_shared_store(fl_sharing *sharing, const char *work, fl_store_change *change,
                            void *context, fl_error *error);
