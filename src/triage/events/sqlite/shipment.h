/* What an export has read, on its way to the other store in batches. */
#pragma once

#include "base/map.h"
#include "triage/events/event_store.h"
#include "triage/events/sqlite/block.h"

/* Set the first three in a zeroed one. A failure is that of the transaction. */
typedef struct {
    fl_sql *sql;
    uint64_t project;
    fl_event_store *to;

    /* These last until an item is added, which may send the batch. */
    fl_arena arena;
    fl_map stacks; /* for each stack's term, an event that has its functions */

    FL_VEC(fl_event) events;
    FL_VEC(fl_attachment) attachments;
    FL_VEC(fl_app_session) sessions;
    size_t bytes;
} fl_shipment;

void fl_ship_event(fl_shipment *shipment, const fl_event *event);
void fl_ship_attachment(fl_shipment *shipment, const fl_attachment *attachment);
void fl_ship_session(fl_shipment *shipment, const fl_app_session *session);
/* Sends the rest, and frees. */
void fl_shipment_finish(fl_shipment *shipment);

/* An id that is the same for the same number, and that no SDK makes. */
fl_uuid fl_made_up_id(uint64_t number);

typedef void fl_row_shipper(fl_shipment *shipment, const fl_block *block, size_t row);

/* Visits each row of the project's blocks of that kind. */
void fl_ship_rows(fl_shipment *shipment, fl_block_kind kind, fl_row_shipper *ship);

/* export_sessions.c. It needs a transaction that may write. Gives `has_mended`. */
bool fl_ship_sessions(fl_shipment *shipment);
