/* Questions for the event store, and its answers. Answers live in the caller's arena. */
#pragma once

#include "triage/event.h"

/* What is empty or 0 admits everything, but for the project. */
typedef struct {
    uint64_t project;
    uint64_t since_ms, until_ms; /* of occurrence, on whole hours */
    const fl_group *groups;
    size_t group_count;
    /* Optional, and only for counting users: for each group, a number below `group_count`. Groups
     * with the same number are counted as one, at that place. */
    const size_t *group_sets;
    fl_str release, environment, os, device, kind;
    const fl_tag *tags;
    size_t tag_count;
    /* Part of a title or of a function's name, in any letter case, or a user's whole id. */
    fl_str search;
} fl_event_filter;

typedef struct {
    fl_group group;
    uint64_t count;
    uint64_t first_ms, last_ms;
} fl_group_total;

typedef struct {
    fl_group_total *items;
    size_t count;
} fl_group_totals;

/* `counts[i]` covers the step that starts at `since_ms + i * step_ms`. The caller sets all but the
 * counts' values. A step is an hour or whole days. */
typedef struct {
    uint64_t since_ms, step_ms;
    uint64_t *counts;
    size_t step_count;
} fl_timeline;

typedef enum {
    FL_FACET_RELEASE,
    FL_FACET_ENVIRONMENT,
    FL_FACET_OS,
    FL_FACET_DEVICE,
    FL_FACET_KIND,
    FL_FACET_TAG,
    FL_FACET_COUNT
} fl_facet;

typedef struct {
    fl_facet facet;
    fl_str key; /* of a tag */
    fl_str value;
    uint64_t count;
} fl_facet_value;

/* By facet and key, and within those the commonest first. */
typedef struct {
    fl_facet_value *items;
    size_t count;
} fl_facet_values;

/* Events come newest first by when they were received, then by id. A page goes on from the last of
 * the one before; a zeroed position is the start. */
typedef struct {
    uint64_t received_ms;
    fl_uuid id;
} fl_event_position;

typedef struct {
    fl_event_position after;
    size_t limit;
    bool wants_failures; /* only those that could not be processed, rather than none of them */
} fl_event_page;

/* A list's events have no tags, functions, lacking images, detail or original. */
typedef struct {
    fl_event *items;
    size_t count;
} fl_event_list;

typedef struct {
    fl_attachment *items;
    size_t count;
} fl_attachment_list;

typedef struct {
    fl_str release;
    uint64_t sessions, crashed_sessions, users, crashed_users;
} fl_release_health;

typedef struct {
    fl_release_health *items;
    size_t count;
    fl_release_health total; /* in which a user of two releases is one */
} fl_health;

typedef struct {
    fl_lacking_image image;
    fl_str release;  /* for an app's image */
    fl_str os_build; /* for a system image, with the OS's name and version */
    uint64_t event_count, last_ms;
} fl_missing_symbols;

typedef struct {
    fl_missing_symbols *items;
    size_t count;
} fl_missing_list;
