/* People's accounts, and signing in. It starts after the inbox. */
#pragma once

#include "server/server.h"

extern const fl_server_part fl_accounts_part;
