/* The parts of the server. They start in this order, and stop in the opposite one. */
#pragma once

#include "server/server.h"

/* Those that the settings' roles have, ending with NULL, in the settings' arena. */
const fl_server_part *const *fl_server_parts(fl_settings *settings);
