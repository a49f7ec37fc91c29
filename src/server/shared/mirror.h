/* The shared store as a folder on this node, which is read like any store. Notes are files in it.
 * All else is a link into the cache, which leads nowhere until the file is first wanted. */
#pragma once

#include "server/shared/sharing.h"
#include "store/holding.h"

/* Brings in every change that was made before the call. While PostgreSQL is away the mirror stays
 * as it is, and only a caller that `insists` waits for another try. */
void fl_mirror_catch_up(fl_sharing *sharing, bool insists);

/* Downloads what a path in the mirror leads to, unless the cache has it. */
void fl_mirror_fill(fl_sharing *sharing, const char *path);

/* Downloads the newest indexes. False when that is worth another try. */
bool fl_mirror_warm(fl_sharing *sharing);

/* What the server has for an id, whether or not its store is a mirror. */
fl_holding fl_server_holding(const fl_server *server, fl_uuid id);
