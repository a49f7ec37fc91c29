/* What a node does in a cluster. */
#pragma once

#include "server/settings.h"

/* Sets `roles` from `role`, and refuses a node that would keep events or symbols to itself. */
bool fl_settle_roles(fl_settings *settings, fl_error *error);

/* Whether any data is kept outside the data folder. */
bool fl_uses_back_ends(const fl_settings *settings);
