/* One stored event, by its number. */
#pragma once

#include "base/arena.h"
#include "triage/event.h"
#include "triage/sql/sql.h"

/* As a list has it. Gives the number of the block that counts it, or 0. */
uint64_t fl_read_stored_event(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event);

fl_bytes fl_read_stored_original(fl_sql *sql, uint64_t number, fl_arena *arena);
