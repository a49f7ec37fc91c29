/* Issues: which groups each has, and what people have decided about it. */
#pragma once

#include "triage/event.h"
#include "triage/registry/registry.h"

/* These numbers are stored. A regression is unresolved too. */
typedef enum {
    FL_ISSUE_UNRESOLVED = 0,
    FL_ISSUE_RESOLVED = 1,
    FL_ISSUE_IGNORED = 2
} fl_issue_status;

typedef struct {
    fl_group group;
    fl_str title, culprit;
    uint64_t origin; /* the issue that was opened for it */
} fl_issue_member;

typedef struct {
    uint64_t id; /* unique among all projects */
    fl_str title, culprit, kind;
    uint64_t created_ms;
    fl_issue_status status;
    uint64_t status_ms;  /* when that last changed */
    fl_str last_release; /* the latest that it has been seen in; a later one is a regression */
    fl_str first_release, regressed_in;
    bool is_regression;
    /* The issue that it was merged into, which leaves it no groups; or the one that late symbols
     * last moved an event of it to, which counts only when it has no events left. Or 0. */
    uint64_t successor;
    fl_group *groups;
    fl_issue_member *members; /* the same groups, each as it was first described */
    size_t group_count;
} fl_issue;

typedef struct {
    fl_group group;
    uint64_t issue;
    fl_issue_status status;
    bool is_regression;
} fl_group_owner;

typedef struct {
    fl_group_owner *items;
    size_t count;
} fl_group_owners;

/* Every group of the project, in ascending order. */
bool fl_registry_group_owners(fl_registry *registry, uint64_t project, fl_arena *arena,
                              fl_group_owners *owners, fl_error *error);
/* NULL for a group that is not among them. */
const fl_group_owner *fl_owner_of_group(const fl_group_owners *owners, fl_group group);

/* Each fills in `count` issues, in the order asked for. */
bool fl_registry_issues(fl_registry *registry, uint64_t project, const uint64_t *ids, size_t count,
                        fl_arena *arena, fl_issue *issues, fl_error *error);
bool fl_registry_issues_of_groups(fl_registry *registry, uint64_t project, const fl_group *groups,
                                  size_t count, fl_arena *arena, fl_issue *issues, fl_error *error);

bool fl_registry_set_status(fl_registry *registry, uint64_t project, uint64_t id,
                            fl_issue_status status, fl_error *error);

/* These two change nothing, and clear `exists`, unless all that they name is there.
 * Issue `id` keeps its title and status, and takes the groups of the others. */
bool fl_registry_merge(fl_registry *registry, uint64_t project, uint64_t id, const uint64_t *others,
                       size_t count, bool *exists, fl_error *error);
/* Gives groups back to the issues that they came from; with none named, all that were merged in. */
bool fl_registry_unmerge(fl_registry *registry, uint64_t project, uint64_t id,
                         const fl_group *groups, size_t count, bool *exists, fl_error *error);

/* For the registry's own transactions. The issue comes without its groups. */
fl_issue fl_read_issue(fl_sql *sql, uint64_t project, uint64_t id, fl_arena *arena);
uint64_t fl_issue_of_group(fl_sql *sql, uint64_t project, fl_group group);
/* Widens the span of its releases to hold this one. */
void fl_extend_issue(fl_sql *sql, uint64_t project, fl_issue *issue, fl_str release);
/* Gives an issue the status of another, with what decides whether it has regressed. */
void fl_copy_status(fl_sql *sql, uint64_t id, const fl_issue *from);
