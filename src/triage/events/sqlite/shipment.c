#include "triage/events/sqlite/shipment.h"

enum { MAX_BATCH_COUNT = 20000, MAX_BATCH_BYTES = 16 << 20 };

static size_t count_of(const fl_shipment *shipment) {
    return shipment->events.count + shipment->attachments.count + shipment->sessions.count;
}

static void send_batch(fl_shipment *shipment) {
    const fl_event_batch batch = {.events = shipment->events.items,
                                  .event_count = shipment->events.count,
                                  .attachments = shipment->attachments.items,
                                  .attachment_count = shipment->attachments.count,
                                  .sessions = shipment->sessions.items,
                                  .session_count = shipment->sessions.count};
    fl_error error;
    if (count_of(shipment) && !fl_sql_has_failed(shipment->sql) &&
        !shipment->to->add(shipment->to, &batch, &error)) {
        fl_sql_abandon(shipment->sql, error.message);
    }
    shipment->events.count = shipment->attachments.count = shipment->sessions.count = 0;
    shipment->bytes = 0;
    fl_map_clear(&shipment->stacks);
    fl_arena_reset(&shipment->arena);
}

static void note_added(fl_shipment *shipment, bool is_added, size_t bytes) {
    fl_require_memory(shipment->sql, is_added);
    shipment->bytes += bytes;
    if (count_of(shipment) >= MAX_BATCH_COUNT || shipment->bytes >= MAX_BATCH_BYTES) {
        send_batch(shipment);
    }
}

void fl_ship_event(fl_shipment *shipment, const fl_event *event) {
    size_t bytes = event->original.len + event->detail.len + event->title.len;
    for (size_t i = 0; i < event->function_count; i++) {
        bytes += event->functions[i].len;
    }
    for (size_t i = 0; i < event->tag_count; i++) {
        bytes += event->tags[i].key.len + event->tags[i].value.len;
    }
    note_added(shipment, fl_vec_push(&shipment->events, *event), bytes);
}

void fl_ship_attachment(fl_shipment *shipment, const fl_attachment *attachment) {
    note_added(shipment, fl_vec_push(&shipment->attachments, *attachment),
               attachment->contents.len);
}

void fl_ship_session(fl_shipment *shipment, const fl_app_session *session) {
    note_added(shipment, fl_vec_push(&shipment->sessions, *session), 0);
}

void fl_shipment_finish(fl_shipment *shipment) {
    send_batch(shipment);
    fl_vec_free(&shipment->events);
    fl_vec_free(&shipment->attachments);
    fl_vec_free(&shipment->sessions);
    fl_map_free(&shipment->stacks);
    fl_arena_free(&shipment->arena);
}

fl_uuid fl_made_up_id(uint64_t number) {
    fl_uuid id = {{'m', 'o', 'v', 'e', 'd'}};
    for (size_t at = sizeof id.bytes; number; number >>= 8) {
        id.bytes[--at] = (uint8_t)number;
    }
    return id;
}

typedef struct {
    fl_shipment *shipment;
    fl_row_shipper *ship;
    fl_block block;
} block_walk;

static bool ship_block(void *context, const fl_sql_value *columns) {
    block_walk *walk = context;
    fl_block *block = &walk->block;
    fl_block_load_whole(block, columns[0].number);
    for (size_t row = 0; row < block->row_count && !fl_sql_has_failed(block->sql); row++) {
        walk->ship(walk->shipment, block, row);
    }
    return true;
}

void fl_ship_rows(fl_shipment *shipment, fl_block_kind kind, fl_row_shipper *ship) {
    block_walk walk = {shipment, ship, {.sql = shipment->sql}};
    fl_sql_each(shipment->sql,
                FL_SQL("SELECT number FROM blocks WHERE project = $1 AND kind = $2 ORDER BY number",
                       fl_sql_number(shipment->project), fl_sql_number(kind)),
                ship_block, &walk);
    fl_block_free(&walk.block);
}
