#include "triage/registry/issues.h"

#include "base/sort.h"
#include "triage/registry/releases.h"
#include "triage/registry/rows.h"

static bool read_owner(void *item, const fl_sql_value *columns, fl_arena *arena) {
    (void)arena;
    *(fl_group_owner *)item =
        (fl_group_owner){columns[0].number, columns[1].number, (fl_issue_status)columns[2].number,
                         columns[3].number != 0};
    return true;
}

bool fl_registry_group_owners(fl_registry *registry, uint64_t project, fl_arena *arena,
                              fl_group_owners *owners, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    owners->items = fl_read_rows(
        sql,
        FL_SQL("SELECT g.digest, g.issue, i.status, i.is_regression FROM issue_groups g "
               "JOIN issues i ON i.id = g.issue WHERE g.project = $1 ORDER BY g.digest",
               fl_sql_number(project)),
        read_owner, sizeof *owners->items, arena, &owners->count);
    return fl_sql_end(sql, error);
}

const fl_group_owner *fl_owner_of_group(const fl_group_owners *owners, fl_group group) {
    size_t count = fl_vec_count_up_to(owners, group);
    return count && owners->items[count - 1].group == group ? &owners->items[count - 1] : NULL;
}

static bool read_issue(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_issue *issue = item;
    *issue = (fl_issue){.id = columns[0].number,
                        .created_ms = columns[1].number,
                        .status = (fl_issue_status)columns[2].number,
                        .status_ms = columns[3].number,
                        .is_regression = columns[4].number != 0,
                        .successor = columns[5].number};
    return fl_keep_text(&issue->title, columns[6], arena) &&
           fl_keep_text(&issue->culprit, columns[7], arena) &&
           fl_keep_text(&issue->kind, columns[8], arena) &&
           fl_keep_text(&issue->first_release, columns[9], arena) &&
           fl_keep_text(&issue->last_release, columns[10], arena) &&
           fl_keep_text(&issue->regressed_in, columns[11], arena);
}

fl_issue fl_read_issue(fl_sql *sql, uint64_t project, uint64_t id, fl_arena *arena) {
    fl_issue issue = {0};
    fl_read_row(sql,
                FL_SQL("SELECT id, created_ms, status, status_ms, is_regression, successor, title, "
                       "culprit, kind, first_release, last_release, regressed_in "
                       "FROM issues WHERE project = $1 AND id = $2",
                       fl_sql_number(project), fl_sql_number(id)),
                read_issue, &issue, arena);
    return fl_sql_has_failed(sql) ? (fl_issue){0} : issue;
}

static bool read_member(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_issue_member *member = item;
    member->group = columns[0].number;
    member->origin = columns[3].number;
    return fl_keep_text(&member->title, columns[1], arena) &&
           fl_keep_text(&member->culprit, columns[2], arena);
}

static fl_issue read_whole_issue(fl_sql *sql, uint64_t project, uint64_t id, fl_arena *arena) {
    fl_issue issue = fl_read_issue(sql, project, id, arena);
    issue.members =
        fl_read_rows(sql,
                     FL_SQL("SELECT g.digest, i.title, i.culprit, g.origin FROM issue_groups g "
                            "JOIN issues i ON i.id = g.origin WHERE g.issue = $1 ORDER BY g.origin",
                            fl_sql_number(issue.id)),
                     read_member, sizeof *issue.members, arena, &issue.group_count);
    issue.groups = fl_arena_alloc(arena, issue.group_count, sizeof *issue.groups);
    if (issue.group_count && !issue.groups) {
        fl_sql_abandon(sql, "out of memory");
        return (fl_issue){0};
    }
    for (size_t i = 0; i < issue.group_count; i++) {
        issue.groups[i] = issue.members[i].group;
    }
    return issue;
}

bool fl_registry_issues(fl_registry *registry, uint64_t project, const uint64_t *ids, size_t count,
                        fl_arena *arena, fl_issue *issues, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    for (size_t i = 0; i < count; i++) {
        issues[i] = read_whole_issue(sql, project, ids[i], arena);
    }
    return fl_sql_end(sql, error);
}

uint64_t fl_issue_of_group(fl_sql *sql, uint64_t project, fl_group group) {
    return fl_sql_first_number(
        sql, FL_SQL("SELECT issue FROM issue_groups WHERE project = $1 AND digest = $2",
                    fl_sql_number(project), fl_sql_number(group)));
}

bool fl_registry_issues_of_groups(fl_registry *registry, uint64_t project, const fl_group *groups,
                                  size_t count, fl_arena *arena, fl_issue *issues,
                                  fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    for (size_t i = 0; i < count; i++) {
        uint64_t id = fl_issue_of_group(sql, project, groups[i]);
        issues[i] = read_whole_issue(sql, project, id, arena);
    }
    return fl_sql_end(sql, error);
}

void fl_extend_issue(fl_sql *sql, uint64_t project, fl_issue *issue, fl_str release) {
    if (fl_is_later_release(sql, project, release, issue->last_release)) {
        issue->last_release = release;
        fl_sql_run(sql, FL_SQL("UPDATE issues SET last_release = $2 WHERE id = $1",
                               fl_sql_number(issue->id), fl_sql_text(release)));
    }
    if (release.len && (!issue->first_release.len ||
                        fl_is_later_release(sql, project, issue->first_release, release))) {
        issue->first_release = release;
        fl_sql_run(sql, FL_SQL("UPDATE issues SET first_release = $2 WHERE id = $1",
                               fl_sql_number(issue->id), fl_sql_text(release)));
    }
}
