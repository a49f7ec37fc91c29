/* A copy in memory of all projects' keys, which a thread keeps fresh. With it an event costs a
 * remote registry nothing, and events are accepted while that is away. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_key_copy fl_key_copy;

/* While the registry answers, a key that was revoked longer ago than this is refused. */
enum { FL_KEY_COPY_LIFE_MS = 500 };

fl_key_copy *fl_key_copy_start(const fl_inbox *inbox, fl_error *error);
void fl_key_copy_destroy(fl_key_copy *copy);

/* The key's project, or 0. A key that is new to it makes this wait for a fresh copy. False when
 * there is no telling without the registry. */
bool fl_key_copy_find(fl_key_copy *copy, fl_str key, uint64_t *project, fl_error *error);
