/* Keeps the mirror of a shared store current, and tells the inbox of new symbols. */
#pragma once

#include "server/server.h"

/* Comes after all that reads the store, so that its stop ends their downloads. */
extern const fl_server_part fl_following_part;
