/* What an event store says that it has of a project, to compare with another's answer. */
#pragma once

#include "triage/events/event_store.h"

typedef enum {
    FL_STOCK_COUNTED_EVENTS,
    FL_STOCK_KEPT_EVENTS,
    FL_STOCK_USERS,
    /* These are checksums. */
    FL_STOCK_GROUPS,
    FL_STOCK_EVENT_LIST,
    FL_STOCK_SAMPLES,
    /* These are of sessions, and come last. */
    FL_STOCK_SESSIONS,
    FL_STOCK_CRASHED_SESSIONS,
    FL_STOCK_SESSION_USERS,
    FL_STOCK_CRASHED_USERS,
    FL_STOCK_COUNT
} fl_stock;

typedef struct {
    uint64_t project;
    uint64_t of[FL_STOCK_COUNT];
} fl_inventory;

bool fl_inventory_take(fl_event_store *store, uint64_t project, fl_inventory *inventory,
                       fl_error *error);
bool fl_inventory_is_empty(const fl_inventory *inventory);

/* The error names the first difference. */
bool fl_inventory_compare(const fl_inventory *source, const fl_inventory *copy,
                          bool may_have_more_sessions, fl_error *error);

/* One step of a checksum. */
static inline uint64_t fl_checksum_with(uint64_t checksum, fl_str bytes) {
    const uint64_t pair[] = {checksum, fl_str_hash(bytes)};
    return fl_str_hash((fl_str){(const char *)pair, sizeof pair});
}

#define FL_BYTES_OF(value) ((fl_str){(const char *)&(value), sizeof(value)})
