/* Adds the rows by which events and sessions are counted. */
#pragma once

#include "triage/events/sqlite/block.h"
#include "triage/events/sqlite/terms.h"

/* Set the `sql` of both members in a zeroed one. It is quickest to go project by project. */
typedef struct {
    fl_terms terms;
    fl_block block;
    uint64_t project;
    fl_block_kind kind;
} fl_tally;

/* Gives the number of the block. */
uint64_t fl_tally_event(fl_tally *tally, const fl_event *event, uint64_t number);

/* Counts what this update adds to the session's earlier ones. */
void fl_tally_session(fl_tally *tally, const fl_app_session *session, uint64_t now_ms);

/* Saves and frees. */
void fl_tally_finish(fl_tally *tally);
