/* The inbox's stores, and the threads that work on them. Its routes are in other parts. */
#pragma once

#include "server/server.h"

/* Comes after Symbolicator's part, whose sources it uses. */
extern const fl_server_part fl_inbox_part;
