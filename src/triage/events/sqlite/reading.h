/* One stored event, by its number. */
#pragma once

#include "base/arena.h"
#include "triage/event.h"
#include "triage/events/sqlite/block.h"

/* As a list has it. Gives the number of the block that counts it, or 0. */
uint64_t fl_read_stored_event(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event);

fl_bytes fl_read_stored_original(fl_sql *sql, uint64_t number, fl_arena *arena);

/* Each of these fills in what a list's event lacks. */
void fl_read_stored_bodies(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event);
void fl_read_tags_and_lacks(const fl_block *block, size_t row, fl_arena *arena, fl_event *event);
void fl_read_functions(fl_sql *sql, uint64_t stack, fl_arena *arena, fl_event *event);

/* From the table's columns but its number. False when out of memory. */
bool fl_read_attachment(const fl_sql_value *row, fl_arena *arena, fl_attachment *attachment);
