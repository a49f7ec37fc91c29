/* Managing projects, with their keys, releases, issues and webhooks. */
#pragma once

#include "server/server.h"

extern const fl_server_part fl_manage_part;
