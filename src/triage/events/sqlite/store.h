/* The operations of event_store.h, each in the file of its subject. */
#pragma once

#include "triage/events/event_store.h"
#include "triage/events/sqlite/search.h"

typedef struct {
    fl_event_store base;
    fl_database *database;
    fl_search_memory last_search;
} fl_sqlite_events;

static inline fl_database *fl_events_database(fl_event_store *store) {
    return ((fl_sqlite_events *)store)->database;
}

/* It borrows from `id`. */
static inline fl_sql_value fl_sql_id(const fl_uuid *id) {
    return fl_sql_bytes((fl_bytes){id->bytes, sizeof id->bytes});
}

static inline fl_uuid fl_id_in(const fl_sql_value *value) {
    fl_uuid id = {0};
    memcpy(id.bytes, value->text.ptr, fl_min(value->text.len, sizeof id.bytes));
    return id;
}

/* writing.c */
bool fl_events_add(fl_event_store *self, const fl_event_batch *batch, fl_error *error);
bool fl_events_revise(fl_event_store *self, const fl_event *events, size_t count, fl_error *error);

/* eviction.c */
bool fl_events_trim(fl_event_store *self, fl_retention retention, uint64_t now_ms, fl_error *error);

/* deletion.c */
bool fl_events_delete_release(fl_event_store *self, uint64_t project, fl_str release,
                              uint64_t *event_count, fl_error *error);
bool fl_events_delete_project(fl_event_store *self, uint64_t project, fl_error *error);

/* counts.c */
bool fl_events_group_totals(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                            fl_group_totals *totals, fl_error *error);
bool fl_events_timeline(fl_event_store *self, const fl_event_filter *filter, fl_timeline *timeline,
                        fl_error *error);
bool fl_events_group_timelines(fl_event_store *self, const fl_event_filter *filter,
                               fl_timeline *timelines, fl_error *error);
bool fl_events_missing(fl_event_store *self, uint64_t project, fl_arena *arena,
                       fl_missing_list *missing, fl_error *error);

/* users.c */
bool fl_events_users(fl_event_store *self, const fl_event_filter *filter, uint64_t *each,
                     uint64_t *all, fl_error *error);
bool fl_events_health(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                      fl_health *health, fl_error *error);

/* facets.c */
bool fl_events_facets(fl_event_store *self, const fl_event_filter *filter, size_t values_per_key,
                      fl_arena *arena, fl_facet_values *values, fl_error *error);

/* listing.c */
bool fl_events_list(fl_event_store *self, const fl_event_filter *filter, fl_event_page page,
                    fl_arena *arena, fl_event_list *events, fl_error *error);
bool fl_events_lacking(fl_event_store *self, fl_uuid image, fl_event_page page, fl_arena *arena,
                       fl_event_list *events, fl_error *error);

/* reading.c */
bool fl_events_keep_unknown(fl_event_store *self, fl_event *events, size_t *count, fl_error *error);
bool fl_events_event(fl_event_store *self, uint64_t project, fl_uuid id, fl_arena *arena,
                     fl_event_list *found, fl_error *error);
bool fl_events_attachments(fl_event_store *self, uint64_t project, fl_uuid event_id,
                           uint32_t position, fl_arena *arena, fl_attachment_list *attachments,
                           fl_error *error);
