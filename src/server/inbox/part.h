/* The inbox's stores, and the threads that work on them. Its routes are in other parts. */
#pragma once

#include "server/server.h"

/* Comes after Symbolicator's part, whose sources it uses. */
extern const fl_server_part fl_inbox_part;

/* Says that the store has new symbols, for which events may be waiting. */
void fl_inbox_note_symbols(const fl_server *server);
