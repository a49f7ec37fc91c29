/* `faultline dead-letters`. */
#pragma once

#include "server/settings.h"

/* `action` is list, replay or discard. Prints what it did. */
bool fl_handle_dead_letters(const fl_settings *settings, const char *action, fl_error *error);
