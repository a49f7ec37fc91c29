#include "triage/registry/projects.h"

#include "base/clock.h"
#include "io/digest.h"
#include "triage/registry/rows.h"

#include <stdlib.h>

enum { KEY_DIGITS = 32 };

#define SELECT_PROJECTS "SELECT id, name, created_ms, slug FROM projects "

static bool read_project(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_project *project = item;
    project->id = columns[0].number;
    project->created_ms = columns[2].number;
    return fl_keep_text(&project->name, columns[1], arena) &&
           fl_keep_text(&project->slug, columns[3], arena);
}

static bool read_key(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_project_key *key = item;
    key->created_ms = columns[1].number;
    return fl_keep_text(&key->key, columns[0], arena);
}

static void read_keys(fl_sql *sql, fl_project *project, fl_arena *arena) {
    project->keys = fl_read_rows(sql,
                                 FL_SQL("SELECT public_key, created_ms FROM project_keys "
                                        "WHERE project = $1 ORDER BY position",
                                        fl_sql_number(project->id)),
                                 read_key, sizeof *project->keys, arena, &project->key_count);
}

bool fl_registry_projects(fl_registry *registry, fl_arena *arena, fl_projects *projects,
                          fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    projects->items = fl_read_rows(sql, FL_PLAIN_SQL(SELECT_PROJECTS "ORDER BY id"), read_project,
                                   sizeof *projects->items, arena, &projects->count);
    for (size_t i = 0; i < projects->count; i++) {
        read_keys(sql, &projects->items[i], arena);
    }
    return fl_sql_end(sql, error);
}

bool fl_registry_project(fl_registry *registry, uint64_t id, fl_arena *arena, fl_project *project,
                         fl_error *error) {
    *project = (fl_project){0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    fl_read_row(sql, FL_SQL(SELECT_PROJECTS "WHERE id = $1", fl_sql_number(id)), read_project,
                project, arena);
    read_keys(sql, project, arena);
    return fl_sql_end(sql, error);
}

bool fl_project_exists(fl_sql *sql, uint64_t id) {
    return fl_sql_first_number(sql,
                               FL_SQL("SELECT 1 FROM projects WHERE id = $1", fl_sql_number(id)));
}

bool fl_registry_has_project(fl_registry *registry, uint64_t id, bool *exists, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    *exists = fl_project_exists(sql, id);
    return fl_sql_end(sql, error);
}

bool fl_registry_project_of_key(fl_registry *registry, fl_str key, uint64_t *project,
                                fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    *project = fl_sql_first_number(
        sql, FL_SQL("SELECT project FROM project_keys WHERE public_key = $1", fl_sql_text(key)));
    return fl_sql_end(sql, error);
}

static bool read_key_owner(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_key_owner *owner = item;
    owner->project = columns[1].number;
    return fl_keep_text(&owner->key, columns[0], arena);
}

bool fl_registry_key_owners(fl_registry *registry, fl_arena *arena, fl_key_owners *owners,
                            fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    owners->items = fl_read_rows(
        sql, FL_PLAIN_SQL("SELECT public_key, project FROM project_keys ORDER BY public_key"),
        read_key_owner, sizeof *owners->items, arena, &owners->count);
    return fl_sql_end(sql, error);
}

static int compare_with_owner(const void *wanted, const void *item) {
    const fl_str *a = wanted;
    const fl_str *b = &((const fl_key_owner *)item)->key;
    int order = memcmp(a->ptr, b->ptr, fl_min(a->len, b->len));
    return order ? order : (a->len > b->len) - (a->len < b->len);
}

uint64_t fl_owner_of_key(const fl_key_owners *owners, fl_str key) {
    const fl_key_owner *owner = owners->count ? bsearch(&key, owners->items, owners->count,
                                                        sizeof *owner, compare_with_owner)
                                              : NULL;
    return owner ? owner->project : 0;
}

static bool add_key(fl_sql *sql, uint64_t project) {
    fl_digest key = {{0}};
    fl_error error;
    if (!fl_random_digits(&key, &error)) {
        fl_sql_abandon(sql, error.message);
    }
    return fl_sql_run(sql,
                      FL_SQL("INSERT INTO project_keys (project, public_key, created_ms) "
                             "SELECT id, $2, $3 FROM projects WHERE id = $1 "
                             "AND (SELECT count(*) FROM project_keys WHERE project = $1) < $4",
                             fl_sql_number(project), fl_sql_text((fl_str){key.text, KEY_DIGITS}),
                             fl_sql_number(fl_wall_ms()), fl_sql_number(FL_MAX_PROJECT_KEYS)));
}

bool fl_registry_add_project(fl_registry *registry, fl_project *project, bool *is_done,
                             fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    project->id = fl_sql_first_number(
        sql, FL_SQL("INSERT INTO projects (name, slug, created_ms) SELECT $1, $2, $3 "
                    "WHERE NOT EXISTS (SELECT 1 FROM projects WHERE slug = $2) RETURNING id",
                    fl_sql_text(project->name), fl_sql_text(project->slug),
                    fl_sql_number(fl_wall_ms())));
    *is_done = add_key(sql, project->id);
    return fl_sql_end(sql, error);
}

bool fl_registry_rename_project(fl_registry *registry, const fl_project *project, bool *is_done,
                                fl_error *error) {
    return fl_registry_change(
        registry,
        FL_SQL("UPDATE projects SET name = $2, slug = $3 WHERE id = $1 "
               "AND NOT EXISTS (SELECT 1 FROM projects WHERE slug = $3 AND id <> $1)",
               fl_sql_number(project->id), fl_sql_text(project->name), fl_sql_text(project->slug)),
        is_done, error);
}

bool fl_registry_delete_project(fl_registry *registry, uint64_t id, fl_error *error) {
    return fl_registry_change(
        registry, FL_SQL("DELETE FROM projects WHERE id = $1", fl_sql_number(id)), NULL, error);
}

bool fl_registry_add_key(fl_registry *registry, uint64_t project, bool *is_done, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    *is_done = add_key(sql, project);
    return fl_sql_end(sql, error);
}

bool fl_registry_revoke_key(fl_registry *registry, uint64_t project, fl_str key, bool *is_done,
                            fl_error *error) {
    return fl_registry_change(
        registry,
        FL_SQL("DELETE FROM project_keys WHERE project = $1 AND public_key = $2 "
               "AND (SELECT count(*) FROM project_keys WHERE project = $1) > 1",
               fl_sql_number(project), fl_sql_text(key)),
        is_done, error);
}
