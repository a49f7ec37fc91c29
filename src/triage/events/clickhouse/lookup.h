/* Finding which of a batch's events are stored.
 *
 * An id could be in any part, so in a large store only the time that holds about FL_IDS_IN_REACH
 * events before the batch is searched. A redelivered message has its first time, and is always
 * found. A copy that is missed replaces the earlier one. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "triage/events/event_store.h"

enum { FL_IDS_IN_REACH = 1000000, FL_IDS_AT_ONCE = 4096 };

typedef struct {
    uint64_t version; /* 0 if it is not stored */
    uint64_t received_ms;
    bool is_repeat; /* of an earlier event in the batch */
} fl_stored_id;

typedef struct {
    const fl_event *events;
    size_t count;
    fl_stored_id *stored; /* for each event */
    fl_map places;        /* each id's first place among the events, from 1 */
} fl_id_lookup;

/* Finds the repeats. The lookup must be freed even if this fails. */
bool fl_id_lookup_start(fl_id_lookup *lookup, const fl_event *events, size_t count,
                        fl_error *error);
bool fl_id_lookup_run(fl_id_lookup *lookup, fl_event_store *store, fl_error *error);
void fl_id_lookup_free(fl_id_lookup *lookup);

/* Of the first event with this id, from 1. Else 0. */
size_t fl_id_lookup_place(const fl_id_lookup *lookup, uint64_t project, fl_uuid id);

/* A condition that these events pass, as does the id of one with the project of another: two sets
 * cost half as much as one of pairs. */
void fl_put_is_among(fl_buffer *sql, const fl_event *events, size_t count);

static inline bool fl_id_lookup_is_new(const fl_id_lookup *lookup, size_t index) {
    return !lookup->stored[index].version && !lookup->stored[index].is_repeat;
}
