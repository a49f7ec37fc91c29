/* The symbols that a cluster shares. It does nothing without a bucket and PostgreSQL. */
#pragma once

#include "server/server.h"

/* Comes before all that reads the store, whose path it replaces with the mirror's. */
extern const fl_server_part fl_sharing_part;
