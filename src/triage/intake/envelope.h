/* The framing of Sentry's envelopes: a line of JSON, then items, each a line of JSON and a payload.
 */
#pragma once

#include "base/arena.h"
#include "base/uuid.h"
#include "base/vec.h"

#define FL_MINIDUMP_ATTACHMENT "event.minidump"

enum { FL_MAX_ENVELOPE_ITEMS = 1000 };

typedef enum {
    FL_ITEM_EVENT,
    FL_ITEM_ATTACHMENT,
    FL_ITEM_SESSION,
    FL_ITEM_SESSION_AGGREGATES,
    FL_ITEM_MINIDUMP /* the first attachment that is marked as one, and is one */
} fl_item_type;

typedef struct {
    fl_item_type type;
    fl_str filename, content_type;
    fl_str payload;
} fl_envelope_item;

typedef struct {
    fl_uuid event_id; /* may be unset */
    fl_str dsn;
    bool has_event, has_minidump, has_sending_time;
    FL_VEC(fl_envelope_item) items; /* only those that the inbox keeps */
} fl_envelope;

/* Payloads are part of `body`, and other text lives in `arena`. Free the envelope in any case. */
bool fl_envelope_read(fl_envelope *envelope, fl_str body, fl_arena *arena, fl_error *error);
void fl_envelope_free(fl_envelope *envelope);
