/* What people do to issues: resolving, ignoring and merging. */
#include "triage/registry/issues.h"

#include "base/clock.h"
#include "triage/registry/rows.h"

bool fl_registry_set_status(fl_registry *registry, uint64_t project, uint64_t id,
                            fl_issue_status status, fl_error *error) {
    return fl_registry_change(
        registry,
        FL_SQL("UPDATE issues SET status = $3, status_ms = $4, is_regression = 0, "
               "regressed_in = '' "
               "WHERE project = $1 AND id = $2",
               fl_sql_number(project), fl_sql_number(id), fl_sql_number(status),
               fl_sql_number(fl_wall_ms())),
        NULL, error);
}

void fl_copy_status(fl_sql *sql, uint64_t id, const fl_issue *from) {
    fl_sql_run(sql, FL_SQL("UPDATE issues SET status = $2, status_ms = $3, is_regression = $4, "
                           "last_release = $5, regressed_in = $6 WHERE id = $1",
                           fl_sql_number(id), fl_sql_number(from->status),
                           fl_sql_number(from->status_ms), fl_sql_number(from->is_regression),
                           fl_sql_text(from->last_release), fl_sql_text(from->regressed_in)));
}

static bool has_groups(fl_sql *sql, uint64_t project, uint64_t id) {
    return fl_sql_first_number(
        sql, FL_SQL("SELECT 1 FROM issue_groups WHERE issue = $2 AND project = $1 LIMIT 1",
                    fl_sql_number(project), fl_sql_number(id)));
}

static void absorb(fl_sql *sql, uint64_t project, fl_issue *issue, const fl_issue *other) {
    fl_sql_value id = fl_sql_number(issue->id);
    fl_sql_value other_id = fl_sql_number(other->id);
    fl_extend_issue(sql, project, issue, other->first_release);
    fl_extend_issue(sql, project, issue, other->last_release);
    /* Both keep successors from forming a ring. */
    fl_sql_run(sql, FL_SQL("UPDATE issues SET successor = 0 WHERE id = $1", id));
    fl_sql_run(sql, FL_SQL("UPDATE issues SET successor = $1 "
                           "WHERE id IN (SELECT origin FROM issue_groups WHERE issue = $2)",
                           id, other_id));
    fl_sql_run(sql, FL_SQL("UPDATE issue_groups SET issue = $1 WHERE issue = $2", id, other_id));
}

bool fl_registry_merge(fl_registry *registry, uint64_t project, uint64_t id, const uint64_t *others,
                       size_t count, bool *exists, fl_error *error) {
    fl_arena arena = {0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    *exists = has_groups(sql, project, id);
    for (size_t i = 0; i < count && *exists; i++) {
        *exists = has_groups(sql, project, others[i]);
    }
    fl_issue issue = fl_read_issue(sql, project, id, &arena);
    for (size_t i = 0; i < count && *exists; i++) {
        if (others[i] != id) {
            fl_issue other = fl_read_issue(sql, project, others[i], &arena);
            absorb(sql, project, &issue, &other);
        }
    }
    fl_arena_free(&arena);
    return fl_sql_end(sql, error);
}

typedef struct {
    fl_group group;
    uint64_t origin;
} merged_group;

static bool read_merged_group(void *item, const fl_sql_value *columns, fl_arena *arena) {
    (void)arena;
    *(merged_group *)item = (merged_group){columns[0].number, columns[1].number};
    return true;
}

static bool is_among(fl_group group, const fl_group *groups, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (groups[i] == group) {
            return true;
        }
    }
    return false;
}

static void restore(fl_sql *sql, const fl_issue *issue, uint64_t origin) {
    fl_copy_status(sql, origin, issue);
    fl_sql_run(sql, FL_SQL("UPDATE issues SET successor = 0 WHERE id = $1", fl_sql_number(origin)));
    fl_sql_run(sql, FL_SQL("UPDATE issue_groups SET issue = $2 WHERE issue = $1 AND origin = $2",
                           fl_sql_number(issue->id), fl_sql_number(origin)));
}

bool fl_registry_unmerge(fl_registry *registry, uint64_t project, uint64_t id,
                         const fl_group *groups, size_t count, bool *exists, fl_error *error) {
    fl_arena arena = {0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    fl_issue issue = fl_read_issue(sql, project, id, &arena);
    *exists = issue.id != 0;
    for (size_t i = 0; i < count && *exists; i++) {
        *exists = fl_issue_of_group(sql, project, groups[i]) == id;
    }
    size_t merged_count = 0;
    const merged_group *merged = fl_read_rows(
        sql,
        FL_SQL("SELECT digest, origin FROM issue_groups WHERE issue = $1 AND origin <> $1",
               fl_sql_number(id)),
        read_merged_group, sizeof *merged, &arena, &merged_count);
    for (size_t i = 0; i < merged_count && *exists; i++) {
        if (!count || is_among(merged[i].group, groups, count)) {
            restore(sql, &issue, merged[i].origin);
        }
    }
    fl_arena_free(&arena);
    return fl_sql_end(sql, error);
}
