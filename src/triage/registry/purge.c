#include "triage/registry/purge.h"

#include "base/map.h"
#include "triage/registry/issues.h"
#include "triage/registry/releases.h"
#include "triage/registry/rows.h"

typedef struct {
    uint64_t project;
    fl_str name;
    fl_arena arena;
    fl_group *groups; /* of the issues that begin or end with the release */
    size_t group_count;
    fl_map earliest, latest; /* from those to the releases that they still have events in */
} purge;

static bool read_group(void *item, const fl_sql_value *columns, fl_arena *arena) {
    (void)arena;
    *(fl_group *)item = columns[0].number;
    return true;
}

static bool find_groups(purge *self, fl_registry *registry, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    self->groups =
        fl_read_rows(sql,
                     FL_SQL("SELECT g.digest FROM issue_groups g JOIN issues i ON i.id = g.issue "
                            "WHERE g.project = $1 AND $2 IN (i.first_release, i.last_release)",
                            fl_sql_number(self->project), fl_sql_text(self->name)),
                     read_group, sizeof *self->groups, &self->arena, &self->group_count);
    return fl_sql_end(sql, error);
}

/* Releases come the latest first. */
static bool note_release(purge *self, fl_event_store *events, const fl_release *release,
                         fl_error *error) {
    fl_event_filter filter = {.project = self->project,
                              .groups = self->groups,
                              .group_count = self->group_count,
                              .release = release->name};
    fl_arena arena = {0};
    fl_group_totals totals = {0};
    bool ok = events->group_totals(events, &filter, &arena, &totals, error);
    for (size_t i = 0; ok && i < totals.count; i++) {
        fl_group group = totals.items[i].group;
        ok = (fl_map_put(&self->earliest, group, (uintptr_t)release) &&
              (fl_map_get(&self->latest, group) ||
               fl_map_put(&self->latest, group, (uintptr_t)release))) ||
             fl_fail_memory(error);
    }
    fl_arena_free(&arena);
    return ok;
}

static bool find_other_releases(purge *self, fl_registry *registry, fl_event_store *events,
                                fl_error *error) {
    fl_releases releases;
    bool ok = fl_registry_releases(registry, self->project, &self->arena, &releases, error);
    for (size_t i = 0; ok && self->group_count && i < releases.count; i++) {
        ok = fl_str_eq(releases.items[i].name, self->name) ||
             note_release(self, events, &releases.items[i], error);
    }
    return ok;
}

static void restore_span(purge *self, fl_sql *sql, fl_group group) {
    const fl_release *earliest = fl_map_get_pointer(&self->earliest, group);
    const fl_release *latest = fl_map_get_pointer(&self->latest, group);
    if (earliest && latest) {
        uint64_t id = fl_issue_of_group(sql, self->project, group);
        fl_issue issue = fl_read_issue(sql, self->project, id, &self->arena);
        fl_extend_issue(sql, self->project, &issue, earliest->name);
        fl_extend_issue(sql, self->project, &issue, latest->name);
    }
}

static bool forget(purge *self, fl_registry *registry, fl_error *error) {
    static const char *const statements[] = {
        "DELETE FROM releases WHERE project = $1 AND name = $2",
        "UPDATE issues SET first_release = '' WHERE project = $1 AND first_release = $2",
        "UPDATE issues SET last_release = '' WHERE project = $1 AND last_release = $2"};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    for (size_t i = 0; i < FL_COUNT(statements); i++) {
        fl_sql_run(sql,
                   FL_SQL(statements[i], fl_sql_number(self->project), fl_sql_text(self->name)));
    }
    for (size_t i = 0; i < self->group_count; i++) {
        restore_span(self, sql, self->groups[i]);
    }
    return fl_sql_end(sql, error);
}

bool fl_purge_release(fl_registry *registry, fl_event_store *events, uint64_t project, fl_str name,
                      uint64_t *event_count, fl_error *error) {
    purge self = {.project = project, .name = name};
    bool ok = events->delete_release(events, project, name, event_count, error) &&
              find_groups(&self, registry, error) &&
              find_other_releases(&self, registry, events, error) && forget(&self, registry, error);
    fl_map_free(&self.earliest);
    fl_map_free(&self.latest);
    fl_arena_free(&self.arena);
    return ok;
}
