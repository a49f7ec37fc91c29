#include "triage/events/sqlite/reading.h"
#include "triage/events/sqlite/shipment.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/terms.h"
#include "triage/events/sqlite_export.h"

static fl_str name_at(const fl_block *block, fl_column column, size_t row, fl_arena *arena) {
    return fl_term_name(block->sql, column, fl_block_at(block, column, row), arena);
}

static fl_event evicted_event(fl_shipment *shipment, const fl_block *block, size_t row) {
    fl_arena *arena = &shipment->arena;
    fl_event event = {.project = shipment->project,
                      .id = fl_made_up_id(fl_block_at(block, FL_COLUMN_EVENT, row)),
                      .received_ms = fl_block_at(block, FL_COLUMN_RECEIVED, row),
                      .occurred_ms = fl_block_at(block, FL_COLUMN_OCCURRED, row),
                      .weight = fl_block_at(block, FL_COLUMN_WEIGHT, row),
                      .title = name_at(block, FL_COLUMN_TITLE, row, arena),
                      .kind = name_at(block, FL_COLUMN_KIND, row, arena),
                      .release = name_at(block, FL_COLUMN_RELEASE, row, arena),
                      .environment = name_at(block, FL_COLUMN_ENVIRONMENT, row, arena),
                      .os = name_at(block, FL_COLUMN_OS, row, arena),
                      .device = name_at(block, FL_COLUMN_DEVICE, row, arena),
                      .is_evicted = true,
                      .user_digest = name_at(block, FL_COLUMN_USER, row, arena)};
    fl_require_intact(block->sql,
                      fl_str_to_number(name_at(block, FL_COLUMN_GROUP, row, arena), &event.group));
    return event;
}

/* Most events share their stack with an earlier one. */
static void find_functions(fl_shipment *shipment, uint64_t stack, fl_event *event) {
    const fl_event *earlier = fl_map_get_pointer(&shipment->stacks, stack);
    if (earlier) {
        event->functions = earlier->functions;
        event->function_count = earlier->function_count;
        return;
    }
    fl_read_functions(shipment->sql, stack, &shipment->arena, event);
    earlier = fl_arena_copy(&shipment->arena, event, 1, sizeof *event);
    fl_require_memory(shipment->sql,
                      earlier && fl_map_put(&shipment->stacks, stack, (uintptr_t)earlier));
}

static void ship_counted(fl_shipment *shipment, const fl_block *block, size_t row) {
    uint64_t number = fl_block_at(block, FL_COLUMN_EVENT, row);
    fl_event event = {0};
    if (fl_read_stored_event(block->sql, number, &shipment->arena, &event)) {
        fl_read_stored_bodies(block->sql, number, &shipment->arena, &event);
    } else {
        event = evicted_event(shipment, block, row);
    }
    fl_read_tags_and_lacks(block, row, &shipment->arena, &event);
    event.lacking_count = event.is_evicted ? 0 : event.lacking_count;
    find_functions(shipment, fl_block_at(block, FL_COLUMN_STACK, row), &event);
    fl_ship_event(shipment, &event);
}

static bool ship_failure(void *context, const fl_sql_value *row) {
    fl_shipment *shipment = context;
    fl_event event = {0};
    fl_read_stored_event(shipment->sql, row[0].number, &shipment->arena, &event);
    fl_read_stored_bodies(shipment->sql, row[0].number, &shipment->arena, &event);
    fl_ship_event(shipment, &event);
    return true;
}

static bool ship_attachment(void *context, const fl_sql_value *row) {
    fl_shipment *shipment = context;
    fl_attachment attachment;
    if (!fl_read_attachment(row, &shipment->arena, &attachment)) {
        return false;
    }
    fl_ship_attachment(shipment, &attachment);
    return true;
}

bool fl_sqlite_events_export(fl_event_store *from, uint64_t project, fl_event_store *to,
                             bool *has_mended, fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(from), FL_SQL_WRITE, error);
    fl_shipment shipment = {.sql = sql, .project = project, .to = to};
    fl_ship_rows(&shipment, FL_EVENT_BLOCKS, ship_counted);
    fl_sql_each(sql,
                FL_SQL("SELECT number FROM failures WHERE project = $1", fl_sql_number(project)),
                ship_failure, &shipment);
    fl_sql_each(sql,
                FL_SQL("SELECT project, event_id, position, received_ms, name, content_type, size,"
                       " contents FROM attachments WHERE +project = $1 ORDER BY number",
                       fl_sql_number(project)),
                ship_attachment, &shipment);
    *has_mended = fl_ship_sessions(&shipment);
    fl_shipment_finish(&shipment);
    return fl_sql_end(sql, error);
}
