#include "triage/events/sqlite/scan.h"

typedef struct {
    uint64_t count, first_ms, last_ms;
} term_total;

/* The totals of one column's terms. */
typedef struct {
    term_total *items;
    size_t used;
} term_totals;

static void add_to_total(term_totals *totals, uint64_t term, const fl_scan *scan, size_t index) {
    term_total *total = &totals->items[term];
    uint64_t occurred_ms = fl_scan_at(scan, FL_COLUMN_OCCURRED, index);
    totals->used += !total->count;
    total->first_ms = total->count ? fl_min(total->first_ms, occurred_ms) : occurred_ms;
    total->last_ms = fl_max(total->last_ms, occurred_ms);
    total->count += fl_scan_at(scan, FL_COLUMN_WEIGHT, index);
}

typedef struct {
    const term_total *by_term;
    size_t limit;
    fl_group_totals *totals;
} group_naming;

static bool name_group(void *context, const fl_sql_value *row) {
    group_naming *naming = context;
    if (row[0].number < naming->limit && naming->by_term[row[0].number].count) {
        term_total total = naming->by_term[row[0].number];
        naming->totals->items[naming->totals->count++] =
            (fl_group_total){row[1].number, total.count, total.first_ms, total.last_ms};
    }
    return true;
}

bool fl_events_group_totals(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                            fl_group_totals *totals, fl_error *error) {
    fl_scan scan;
    fl_scan_begin(&scan, self, filter, FL_EVENT_BLOCKS, error);
    term_totals groups = {.items = fl_term_table(&scan.terms, FL_COLUMN_GROUP, sizeof(term_total))};
    while (fl_scan_next(&scan, FL_WITH(GROUP) | FL_WITH(OCCURRED) | FL_WITH(WEIGHT))) {
        for (size_t i = 0; i < scan.rows.count; i++) {
            add_to_total(&groups, fl_scan_at(&scan, FL_COLUMN_GROUP, i), &scan, i);
        }
    }
    *totals = (fl_group_totals){
        .items = fl_scan_array(&scan, arena, groups.used, sizeof(fl_group_total))};
    group_naming naming = {groups.items, fl_term_limit(scan.sql, FL_COLUMN_GROUP), totals};
    fl_sql_each(scan.sql,
                FL_SQL("SELECT number, CAST(name AS INTEGER) FROM terms WHERE kind = $1",
                       fl_sql_number(FL_COLUMN_GROUP)),
                name_group, &naming);
    return fl_scan_end(&scan, error);
}

static void add_to_timelines(const fl_scan *scan, fl_timeline *timelines, bool is_by_group) {
    const uint32_t *places = scan->conditions.group_places;
    uint64_t since_ms = timelines->since_ms;
    uint64_t step_ms = timelines->step_ms;
    for (size_t i = 0; i < scan->rows.count; i++) {
        size_t line = is_by_group ? places[fl_scan_at(scan, FL_COLUMN_GROUP, i)] - 1 : 0;
        size_t step = (fl_scan_at(scan, FL_COLUMN_OCCURRED, i) - since_ms) / step_ms;
        timelines[line].counts[step] += fl_scan_at(scan, FL_COLUMN_WEIGHT, i);
    }
}

static bool fill_timelines(fl_event_store *self, fl_event_filter filter, fl_timeline *timelines,
                           bool is_by_group, fl_error *error) {
    size_t count = is_by_group ? filter.group_count : 1;
    if (!count || !timelines->step_count) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        memset(timelines[i].counts, 0, timelines[i].step_count * sizeof(uint64_t));
    }
    uint64_t end_ms = timelines->since_ms + timelines->step_count * timelines->step_ms;
    filter.since_ms = fl_max(filter.since_ms, timelines->since_ms);
    filter.until_ms = filter.until_ms ? fl_min(filter.until_ms, end_ms) : end_ms;
    fl_scan scan;
    fl_scan_begin(&scan, self, &filter, FL_EVENT_BLOCKS, error);
    while (fl_scan_next(&scan, FL_WITH(OCCURRED) | FL_WITH(WEIGHT))) {
        add_to_timelines(&scan, timelines, is_by_group);
    }
    return fl_scan_end(&scan, error);
}

bool fl_events_timeline(fl_event_store *self, const fl_event_filter *filter, fl_timeline *timeline,
                        fl_error *error) {
    return fill_timelines(self, *filter, timeline, false, error);
}

bool fl_events_group_timelines(fl_event_store *self, const fl_event_filter *filter,
                               fl_timeline *timelines, fl_error *error) {
    return fill_timelines(self, *filter, timelines, true, error);
}

static void add_lacks(term_totals *lacks, const fl_scan *scan) {
    for (size_t i = 0; i < scan->rows.count; i++) {
        if (fl_scan_at(scan, FL_COLUMN_RECEIVED, i) >= scan->first_received_ms) {
            fl_block_span span =
                fl_block_span_of(&scan->block, FL_COLUMN_LACKING_END, scan->rows.items[i]);
            for (size_t at = span.start; at < span.end; at++) {
                add_to_total(lacks, fl_block_at(&scan->block, FL_COLUMN_LACKING, at), scan, i);
            }
        }
    }
}

static fl_missing_symbols missing_named(fl_str name, term_total total) {
    fl_str place;
    fl_lacking_image image = fl_lack_named(name, &place);
    return (fl_missing_symbols){image, image.is_system ? FL_NO_STR : place,
                                image.is_system ? place : FL_NO_STR, total.count, total.last_ms};
}

static int most_events_first(const void *left, const void *right) {
    const fl_missing_symbols *a = left;
    const fl_missing_symbols *b = right;
    if (a->event_count != b->event_count) {
        return a->event_count > b->event_count ? -1 : 1;
    }
    return memcmp(a->image.id.bytes, b->image.id.bytes, sizeof a->image.id.bytes);
}

bool fl_events_missing(fl_event_store *self, uint64_t project, fl_arena *arena,
                       fl_missing_list *missing, fl_error *error) {
    fl_scan scan;
    fl_scan_begin(&scan, self, &(fl_event_filter){.project = project}, FL_EVENT_BLOCKS, error);
    fl_scan_only_kept(&scan);
    term_totals lacks = {.items =
                             fl_term_table(&scan.terms, FL_COLUMN_LACKING, sizeof(term_total))};
    while (fl_scan_next(&scan, FL_WITH(LACKING))) {
        if (scan.block.columns[FL_COLUMN_LACKING].count &&
            fl_block_load(&scan.block, FL_WITH(RECEIVED) | FL_WITH(OCCURRED) | FL_WITH(WEIGHT))) {
            add_lacks(&lacks, &scan);
        }
    }
    *missing = (fl_missing_list){
        .items = fl_scan_array(&scan, arena, lacks.used, sizeof(fl_missing_symbols))};
    if (missing->items) {
        for (size_t term = 0; term < scan.term_limits[FL_COLUMN_LACKING]; term++) {
            if (lacks.items[term].count) {
                missing->items[missing->count++] = missing_named(
                    fl_term_name(scan.sql, FL_COLUMN_LACKING, term, arena), lacks.items[term]);
            }
        }
        qsort(missing->items, missing->count, sizeof *missing->items, most_events_first);
    }
    return fl_scan_end(&scan, error);
}
