/* Symbolicator's API. */
#pragma once

#include "server/server.h"

/* The sources and open files, which workers use too; and the routes. */
extern const fl_server_part fl_symbolication_part, fl_symbolicator_part;
