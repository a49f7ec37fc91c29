/* The dashboard's files, which the program carries: all of src/server/web. */
#pragma once

#include "server/server.h"

extern const fl_server_part fl_pages_part;
