/* Turning reports into events that are ready to store. For one thread, and one batch. */
#pragma once

#include "store/search.h"
#include "triage/grouping/describe.h"
#include "triage/registry/projects.h"

typedef struct {
    const char *store;
    fl_open_files *files;
    fl_fetcher *fetcher;
    const fl_sources *sources;
} fl_symbol_places;

typedef struct {
    const fl_symbol_places *places;
    fl_registry *registry;
    /* How long to wait for sources. With 0, a single server uses only what they have given. */
    unsigned fetch_seconds;
    bool has_skipped_fetch;

    bool has_caught_up;
    fl_map absent_images; /* symbols that come in the midst of a batch are late */
    uint64_t project_id;
    fl_project project; /* the last that a source map was sought for */
    fl_arena arena;
    fl_buffer unpacked, packed, detail;
    FL_VEC(fl_arena) texts; /* one for each event */
} fl_event_reader;

/* Ends the life of all that it has given. */
void fl_event_reader_free(fl_event_reader *reader);

/* `contents` lasts until the next call. */
bool fl_event_reader_unpack(fl_event_reader *reader, fl_bytes packed, fl_str *contents,
                            fl_error *error);
bool fl_event_reader_pack(fl_event_reader *reader, fl_str contents, fl_bytes *packed,
                          fl_error *error);

/* Fills in all but the event's project, id, time of receipt and original, which it keeps, as it
 * does the time of occurrence if the report has none. A failure leaves the event as it was. */
bool fl_event_read(fl_event_reader *reader, fl_sent sent, fl_event *event, fl_error *error);

/* Likewise, from the event's original. */
bool fl_event_read_again(fl_event_reader *reader, fl_event *event, fl_error *error);
