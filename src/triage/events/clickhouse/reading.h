/* The functions of event_store.h that only read. schema.h has the rules that they keep to. */
#pragma once

#include "triage/events/event_store.h"

bool fl_clickhouse_group_totals(fl_event_store *self, const fl_event_filter *filter,
                                fl_arena *arena, fl_group_totals *totals, fl_error *error);
bool fl_clickhouse_timeline(fl_event_store *self, const fl_event_filter *filter,
                            fl_timeline *timeline, fl_error *error);
bool fl_clickhouse_group_timelines(fl_event_store *self, const fl_event_filter *filter,
                                   fl_timeline *timelines, fl_error *error);
bool fl_clickhouse_users(fl_event_store *self, const fl_event_filter *filter, uint64_t *each,
                         uint64_t *all, fl_error *error);
bool fl_clickhouse_facets(fl_event_store *self, const fl_event_filter *filter,
                          size_t values_per_key, fl_arena *arena, fl_facet_values *values,
                          fl_error *error);
bool fl_clickhouse_health(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                          fl_health *health, fl_error *error);

bool fl_clickhouse_list(fl_event_store *self, const fl_event_filter *filter, fl_event_page page,
                        fl_arena *arena, fl_event_list *events, fl_error *error);
bool fl_clickhouse_event(fl_event_store *self, uint64_t project, fl_uuid id, fl_arena *arena,
                         fl_event_list *found, fl_error *error);
bool fl_clickhouse_attachments(fl_event_store *self, uint64_t project, fl_uuid event_id,
                               uint32_t position, fl_arena *arena, fl_attachment_list *attachments,
                               fl_error *error);

bool fl_clickhouse_missing(fl_event_store *self, uint64_t project, fl_arena *arena,
                           fl_missing_list *missing, fl_error *error);
bool fl_clickhouse_lacking(fl_event_store *self, fl_uuid image, fl_event_page page, fl_arena *arena,
                           fl_event_list *events, fl_error *error);
