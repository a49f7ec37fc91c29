/* The releases that a project has seen. */
#pragma once

#include "triage/registry/registry.h"

typedef struct {
    fl_str name;
    uint64_t first_seen_ms;
    uint64_t position; /* in the order of first sight */
} fl_release;

typedef struct {
    fl_release *items;
    size_t count;
} fl_releases;

/* The latest first: those that have a version by it, and then the rest by first sight. */
bool fl_registry_releases(fl_registry *registry, uint64_t project, fl_arena *arena,
                          fl_releases *releases, fl_error *error);

/* For the registry's own transactions. */
void fl_note_release(fl_sql *sql, uint64_t project, fl_str name, uint64_t seen_ms);
/* By version if both have one, or else by first sight. Any is later than none. */
bool fl_release_follows(const fl_release *release, const fl_release *other);
bool fl_is_later_release(fl_sql *sql, uint64_t project, fl_str release, fl_str other);
