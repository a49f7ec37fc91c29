/* Reading a project's issues and events: what the dashboard shows, as JSON. */
#pragma once

#include "server/server.h"

extern const fl_server_part fl_dashboard_part;
