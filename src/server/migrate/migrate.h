/* `faultline migrate`: docs/moving-to-a-cluster.md says what it promises. */
#pragma once

#include "server/settings.h"

/* Copies the settings' data folder and store into their back ends, and prints its progress. */
bool fl_migrate(fl_settings *settings, fl_error *error);
