/* The routes by which crashes come in. */
#pragma once

#include "server/server.h"

extern const fl_server_part fl_ingest_part;
