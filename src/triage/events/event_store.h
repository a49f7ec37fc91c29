/* Where events, sessions and their counts are kept. It knows groups, and nothing of issues. */
#pragma once

#include "base/arena.h"
#include "triage/events/query.h"

typedef struct {
    const fl_event *events;
    size_t event_count;
    const fl_attachment *attachments;
    size_t attachment_count;
    const fl_app_session *sessions;
    size_t session_count;
    bool are_events_unknown; /* as keep_unknown has just found, so a store need not look again */
} fl_event_batch;

/* 0 is no limit. */
typedef struct {
    uint64_t max_age_ms, max_bytes;
} fl_retention;

typedef struct fl_event_store fl_event_store;

/* Every function may be called from any thread, and may wait. */
struct fl_event_store {
    /* Takes out of `events` those that are there already, by their ids, and lowers `count`. */
    bool (*keep_unknown)(fl_event_store *self, fl_event *events, size_t *count, fl_error *error);
    /* Durable on success. What is there already, by its id, is left alone. */
    bool (*add)(fl_event_store *self, const fl_event_batch *batch, fl_error *error);
    /* Replaces stored events with new readings of them, and moves their counts. */
    bool (*revise)(fl_event_store *self, const fl_event *events, size_t count, fl_error *error);
    /* Evicts the oldest events, whose counts stay. */
    bool (*trim)(fl_event_store *self, fl_retention retention, uint64_t now_ms, fl_error *error);
    /* Its events, sessions and counts too. */
    bool (*delete_release)(fl_event_store *self, uint64_t project, fl_str release,
                           uint64_t *event_count, fl_error *error);
    bool (*delete_project)(fl_event_store *self, uint64_t project, fl_error *error);

    /* Counts. */
    bool (*group_totals)(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                         fl_group_totals *totals, fl_error *error);
    bool (*timeline)(fl_event_store *self, const fl_event_filter *filter, fl_timeline *timeline,
                     fl_error *error);
    /* One for each of the filter's groups, in their order. They all have the same steps. */
    bool (*group_timelines)(fl_event_store *self, const fl_event_filter *filter,
                            fl_timeline *timelines, fl_error *error);
    /* Distinct users: `each` for every group of the filter's, or `all` for them together. Either
     * may be NULL. */
    bool (*users)(fl_event_store *self, const fl_event_filter *filter, uint64_t *each,
                  uint64_t *all, fl_error *error);
    bool (*facets)(fl_event_store *self, const fl_event_filter *filter, size_t values_per_key,
                   fl_arena *arena, fl_facet_values *values, fl_error *error);
    /* Of the filter, only the project, times, release and environment count. */
    bool (*health)(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                   fl_health *health, fl_error *error);

    /* Events that are still kept. `event` gives a list of none, or of one that lacks at most its
     * functions. */
    bool (*list)(fl_event_store *self, const fl_event_filter *filter, fl_event_page page,
                 fl_arena *arena, fl_event_list *events, fl_error *error);
    bool (*event)(fl_event_store *self, uint64_t project, fl_uuid id, fl_arena *arena,
                  fl_event_list *found, fl_error *error);
    /* Only the one at `position`, if any is, comes with its contents. */
    bool (*attachments)(fl_event_store *self, uint64_t project, fl_uuid event_id, uint32_t position,
                        fl_arena *arena, fl_attachment_list *attachments, fl_error *error);

    /* Late symbols. Project 0 is all of them. The most events first. */
    bool (*missing)(fl_event_store *self, uint64_t project, fl_arena *arena,
                    fl_missing_list *missing, fl_error *error);
    /* A page of the events, of any project, that lack this image. They have their originals. */
    bool (*lacking)(fl_event_store *self, fl_uuid image, fl_event_page page, fl_arena *arena,
                    fl_event_list *events, fl_error *error);

    void (*close)(fl_event_store *self);
};
