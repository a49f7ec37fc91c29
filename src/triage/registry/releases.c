#include "triage/registry/releases.h"

#include "triage/registry/rows.h"
#include "triage/registry/version.h"

#include <stdlib.h>

static bool read_release(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_release *release = item;
    release->first_seen_ms = columns[1].number;
    release->position = columns[2].number;
    return fl_keep_text(&release->name, columns[0], arena);
}

static int latest_first(const void *first, const void *second) {
    const fl_release *a = first;
    const fl_release *b = second;
    fl_version of_a;
    fl_version of_b;
    bool a_has_version = fl_version_parse(a->name, &of_a);
    bool b_has_version = fl_version_parse(b->name, &of_b);
    int order = a_has_version && b_has_version ? fl_version_compare(&of_b, &of_a)
                                               : b_has_version - a_has_version;
    return order ? order : (b->position > a->position) - (b->position < a->position);
}

bool fl_registry_releases(fl_registry *registry, uint64_t project, fl_arena *arena,
                          fl_releases *releases, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    releases->items =
        fl_read_rows(sql,
                     FL_SQL("SELECT name, first_seen_ms, position FROM releases WHERE project = $1",
                            fl_sql_number(project)),
                     read_release, sizeof *releases->items, arena, &releases->count);
    if (releases->count) {
        qsort(releases->items, releases->count, sizeof *releases->items, latest_first);
    }
    return fl_sql_end(sql, error);
}

static uint64_t position_of(fl_sql *sql, uint64_t project, fl_str name) {
    return fl_sql_first_number(
        sql, FL_SQL("SELECT position FROM releases WHERE project = $1 AND name = $2",
                    fl_sql_number(project), fl_sql_text(name)));
}

void fl_note_release(fl_sql *sql, uint64_t project, fl_str name, uint64_t seen_ms) {
    if (name.len && !position_of(sql, project, name)) {
        fl_sql_run(sql, FL_SQL("INSERT INTO releases (project, name, first_seen_ms) "
                               "SELECT id, $2, $3 FROM projects WHERE id = $1",
                               fl_sql_number(project), fl_sql_text(name), fl_sql_number(seen_ms)));
    }
}

/* False where it takes the order of first sight. */
static bool names_decide(fl_str release, fl_str other, bool *is_later) {
    if (!release.len || !other.len || fl_str_eq(release, other)) {
        *is_later = release.len > other.len;
        return true;
    }
    fl_version version;
    fl_version other_version;
    bool have_versions =
        fl_version_parse(release, &version) && fl_version_parse(other, &other_version);
    *is_later = have_versions && fl_version_compare(&version, &other_version) > 0;
    return have_versions;
}

bool fl_release_follows(const fl_release *release, const fl_release *other) {
    bool is_later;
    return names_decide(release->name, other->name, &is_later)
               ? is_later
               : release->position > other->position;
}

bool fl_is_later_release(fl_sql *sql, uint64_t project, fl_str release, fl_str other) {
    bool is_later;
    return names_decide(release, other, &is_later)
               ? is_later
               : position_of(sql, project, release) > position_of(sql, project, other);
}
