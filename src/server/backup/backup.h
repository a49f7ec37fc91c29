/* `faultline backup`: a copy of the data folder, which a server may be using meanwhile. */
#pragma once

#include "server/settings.h"

/* The copy is a data folder itself, with the store inside. It appears whole or not at all, and
 * `destination` must be new or an empty folder. Errors name the path. */
bool fl_back_up(fl_settings *settings, const char *destination, fl_error *error);
