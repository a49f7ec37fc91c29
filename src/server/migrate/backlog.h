/* Handing what waits in an SQLite queue to another queue. */
#pragma once

#include "triage/queue/message_table.h"

/* Returns once `to` has every message of the span durably. They stay in the table too. */
bool fl_copy_backlog(fl_database *table, fl_message_span contents, fl_queue *to, fl_error *error);
