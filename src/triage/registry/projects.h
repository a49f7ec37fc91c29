/* Projects, and the keys with which apps send to them. */
#pragma once

#include "triage/registry/registry.h"

enum { FL_MAX_PROJECT_NAME = 100, FL_MAX_PROJECT_KEYS = 20 };

typedef struct {
    fl_str key; /* 32 hexadecimal digits */
    uint64_t created_ms;
} fl_project_key;

typedef struct {
    uint64_t id; /* never used again */
    fl_str name;
    fl_str slug; /* unique */
    uint64_t created_ms;
    fl_project_key *keys; /* the oldest first */
    size_t key_count;
} fl_project;

typedef struct {
    fl_project *items;
    size_t count;
} fl_projects;

bool fl_registry_projects(fl_registry *registry, fl_arena *arena, fl_projects *projects,
                          fl_error *error);
bool fl_registry_project(fl_registry *registry, uint64_t id, fl_arena *arena, fl_project *project,
                         fl_error *error);
bool fl_registry_has_project(fl_registry *registry, uint64_t id, bool *exists, fl_error *error);
bool fl_registry_project_of_key(fl_registry *registry, fl_str key, uint64_t *project,
                                fl_error *error);

typedef struct {
    fl_str key;
    uint64_t project;
} fl_key_owner;

typedef struct {
    fl_key_owner *items; /* by key */
    size_t count;
} fl_key_owners;

/* Every project's keys. */
bool fl_registry_key_owners(fl_registry *registry, fl_arena *arena, fl_key_owners *owners,
                            fl_error *error);
/* The key's project, or 0. */
uint64_t fl_owner_of_key(const fl_key_owners *owners, fl_str key);

/* These two take the project's name and slug, and change nothing if another has that slug. A new
 * project gets its id and one key. */
bool fl_registry_add_project(fl_registry *registry, fl_project *project, bool *is_done,
                             fl_error *error);
bool fl_registry_rename_project(fl_registry *registry, const fl_project *project, bool *is_done,
                                fl_error *error);
/* With its keys, releases, issues and alerts. */
bool fl_registry_delete_project(fl_registry *registry, uint64_t id, fl_error *error);

/* These two are not done where that would leave too many keys, or none. */
bool fl_registry_add_key(fl_registry *registry, uint64_t project, bool *is_done, fl_error *error);
bool fl_registry_revoke_key(fl_registry *registry, uint64_t project, fl_str key, bool *is_done,
                            fl_error *error);

/* For the registry's own transactions. */
bool fl_project_exists(fl_sql *sql, uint64_t id);
