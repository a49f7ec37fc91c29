/* The symbols that a cluster shares. Both parts do nothing without a bucket and PostgreSQL. */
#pragma once

#include "server/server.h"

/* Comes before all that reads the store, whose path it replaces with the mirror's. */
extern const fl_server_part fl_sharing_part;
/* Comes after those: it keeps the mirror current, and its stop ends their downloads. */
extern const fl_server_part fl_following_part;
