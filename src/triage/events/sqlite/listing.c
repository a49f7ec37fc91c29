#include "triage/events/sqlite/reading.h"
#include "triage/events/sqlite/scan.h"

typedef struct {
    fl_event_position position;
    uint64_t number;
} candidate;

/* The newest events so far that belong on the page, in order. */
typedef struct {
    fl_scan scan;
    fl_event_page page;
    FL_VEC(candidate) best;
} page_search;

static bool is_newer(const fl_event_position *a, const fl_event_position *b) {
    return a->received_ms != b->received_ms ? a->received_ms > b->received_ms
                                            : memcmp(&a->id, &b->id, sizeof a->id) > 0;
}

static bool consider(void *context, const fl_sql_value *row) {
    page_search *search = context;
    candidate event = {{row[0].number, fl_id_in(&row[1])}, row[2].number};
    if (search->page.after.received_ms && !is_newer(&search->page.after, &event.position)) {
        return true;
    }
    if (!fl_vec_push(&search->best, event)) {
        return false;
    }
    candidate *best = search->best.items;
    for (size_t at = search->best.count - 1;
         at && is_newer(&event.position, &best[at - 1].position); at--) {
        best[at] = best[at - 1];
        best[at - 1] = event;
    }
    if (search->best.count >= search->page.limit) {
        search->best.count = search->page.limit;
        search->scan.first_received_ms = best[search->best.count - 1].position.received_ms;
    }
    return true;
}

static void search_blocks(page_search *search) {
    fl_scan *scan = &search->scan;
    fl_scan_only_kept(scan);
    if (search->page.after.received_ms) {
        scan->last_received_ms = search->page.after.received_ms;
    }
    while (search->page.limit && fl_scan_next(scan, FL_WITH(RECEIVED) | FL_WITH(EVENT))) {
        for (size_t i = scan->rows.count; i-- > 0;) {
            uint64_t received_ms = fl_scan_at(scan, FL_COLUMN_RECEIVED, i);
            if (received_ms >= scan->first_received_ms && received_ms <= scan->last_received_ms) {
                fl_sql_each(scan->sql,
                            FL_SQL("SELECT received_ms, id, number FROM events WHERE number = $1",
                                   fl_sql_number(fl_scan_at(scan, FL_COLUMN_EVENT, i))),
                            consider, search);
            }
        }
    }
}

/* Nothing is known of such an event that a filter could ask about. */
static void search_failures(page_search *search, uint64_t project) {
    const fl_event_position *after = &search->page.after;
    fl_sql_each(search->scan.sql,
                FL_SQL("SELECT received_ms, id, number FROM failures WHERE project = $1"
                       " AND (received_ms, id) < ($2, $3) ORDER BY received_ms DESC, id DESC"
                       " LIMIT $4",
                       fl_sql_number(project),
                       fl_sql_number(after->received_ms ? after->received_ms : INT64_MAX),
                       fl_sql_id(&after->id), fl_sql_number(search->page.limit)),
                consider, search);
}

static bool finish(page_search *search, bool wants_originals, fl_arena *arena,
                   fl_event_list *events, fl_error *error) {
    fl_scan *scan = &search->scan;
    events->items = fl_scan_array(scan, arena, search->best.count, sizeof(fl_event));
    events->count = events->items ? search->best.count : 0;
    for (size_t i = 0; i < events->count; i++) {
        uint64_t number = search->best.items[i].number;
        fl_read_stored_event(scan->sql, number, arena, &events->items[i]);
        if (wants_originals) {
            events->items[i].original = fl_read_stored_original(scan->sql, number, arena);
        }
    }
    fl_vec_free(&search->best);
    return fl_scan_end(scan, error);
}

bool fl_events_list(fl_event_store *self, const fl_event_filter *filter, fl_event_page page,
                    fl_arena *arena, fl_event_list *events, fl_error *error) {
    page_search search = {.page = page};
    fl_scan_begin(&search.scan, self, filter, FL_EVENT_BLOCKS, error);
    if (page.wants_failures) {
        search_failures(&search, filter->project);
    } else {
        search_blocks(&search);
    }
    return finish(&search, false, arena, events, error);
}

bool fl_events_lacking(fl_event_store *self, fl_uuid image, fl_event_page page, fl_arena *arena,
                       fl_event_list *events, fl_error *error) {
    page_search search = {.page = page};
    fl_scan_begin(&search.scan, self, &(fl_event_filter){0}, FL_EVENT_BLOCKS, error);
    search.scan.conditions = fl_conditions_of_lacking(&search.scan.terms, image);
    search_blocks(&search);
    return finish(&search, true, arena, events, error);
}
