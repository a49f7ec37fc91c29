#include "triage/registry/sightings.h"

#include "base/clock.h"
#include "triage/registry/issues.h"
#include "triage/registry/news.h"
#include "triage/registry/outbox.h"
#include "triage/registry/projects.h"
#include "triage/registry/releases.h"

static void announce(fl_sql *sql, fl_alert_kind kind, uint64_t issue, const fl_event *event) {
    fl_raise_alert(sql, &(fl_alert){.project = event->project,
                                    .kind = kind,
                                    .issue = issue,
                                    .release = event->release});
}

static uint64_t open_issue(fl_sql *sql, const fl_event *event) {
    fl_sql_value project = fl_sql_number(event->project);
    uint64_t id = fl_sql_first_number(
        sql, FL_SQL("INSERT INTO issues "
                    "(project, title, culprit, kind, created_ms, first_release, last_release) "
                    "VALUES ($1, $2, $3, $4, $5, $6, $6) RETURNING id",
                    project, fl_sql_text(event->title), fl_sql_text(event->culprit),
                    fl_sql_text(event->kind), fl_sql_number(event->received_ms),
                    fl_sql_text(event->release)));
    fl_sql_run(sql, FL_SQL("INSERT INTO issue_groups (project, digest, issue, origin) "
                           "VALUES ($1, $2, $3, $3)",
                           project, fl_sql_number(event->group), fl_sql_number(id)));
    return id;
}

/* People go on running a release after its bug is fixed, so only a later one is news. Where there
 * are no releases to go by, time decides; many reports give it only to the second. */
static bool is_return(fl_sql *sql, const fl_issue *issue, const fl_event *event) {
    return issue->last_release.len
               ? fl_is_later_release(sql, event->project, event->release, issue->last_release)
               : event->occurred_ms / 1000 >= issue->status_ms / 1000 &&
                     event->received_ms >= issue->status_ms;
}

static void note_recurrence(fl_sql *sql, uint64_t id, const fl_event *event, fl_arena *arena) {
    fl_issue issue = fl_read_issue(sql, event->project, id, arena);
    if (issue.status == FL_ISSUE_RESOLVED && is_return(sql, &issue, event)) {
        fl_sql_run(sql, FL_SQL("UPDATE issues SET status = $2, status_ms = $3, is_regression = 1, "
                               "regressed_in = $4 WHERE id = $1",
                               fl_sql_number(id), fl_sql_number(FL_ISSUE_UNRESOLVED),
                               fl_sql_number(fl_wall_ms()), fl_sql_text(event->release)));
        announce(sql, FL_ALERT_REGRESSION, id, event);
    }
    fl_extend_issue(sql, event->project, &issue, event->release);
}

static void set_successor(fl_sql *sql, uint64_t id, uint64_t successor) {
    fl_sql_run(sql, FL_SQL("UPDATE issues SET successor = $2 WHERE id = $1 AND successor <> $2",
                           fl_sql_number(id), fl_sql_number(successor)));
}

static bool is_merged(fl_sql *sql, uint64_t id) {
    return fl_sql_first_number(
        sql, FL_SQL("SELECT 1 FROM issue_groups WHERE issue = $1 AND origin <> $1 LIMIT 1",
                    fl_sql_number(id)));
}

/* What people decided about the events holds under their new name. Gives the events' issue. */
static uint64_t open_heir(fl_sql *sql, const fl_issue *former, const fl_event *event) {
    uint64_t id = open_issue(sql, event);
    if (is_merged(sql, former->id)) {
        set_successor(sql, id, former->id);
        fl_sql_run(sql, FL_SQL("UPDATE issue_groups SET issue = $2 WHERE issue = $1",
                               fl_sql_number(id), fl_sql_number(former->id)));
        return former->id;
    }
    fl_copy_status(sql, id, former);
    return id;
}

static void note_move(fl_sql *sql, uint64_t former, uint64_t id) {
    set_successor(sql, former, id);
    /* A spike that has been announced is not announced again under the new name. */
    fl_sql_run(sql, FL_SQL("UPDATE issues SET spiked_ms = former.spiked_ms FROM issues former "
                           "WHERE former.id = $1 AND issues.id = $2 "
                           "AND issues.spiked_ms < former.spiked_ms",
                           fl_sql_number(former), fl_sql_number(id)));
}

static void note_event(fl_sql *sql, const fl_event *event, fl_group former_group, fl_arena *arena) {
    fl_note_release(sql, event->project, event->release, event->received_ms);
    if (!event->group || event->group == former_group) {
        return;
    }
    uint64_t former = former_group ? fl_issue_of_group(sql, event->project, former_group) : 0;
    uint64_t id = fl_issue_of_group(sql, event->project, event->group);
    if (id) {
        note_recurrence(sql, id, event, arena);
    } else if (former) {
        fl_issue former_issue = fl_read_issue(sql, event->project, former, arena);
        id = open_heir(sql, &former_issue, event);
    } else if (fl_project_exists(sql, event->project)) {
        announce(sql, FL_ALERT_NEW_ISSUE, open_issue(sql, event), event);
    }
    if (former && former != id) {
        note_move(sql, former, id);
    }
}

static bool note_news(fl_registry *registry, const fl_sightings *news, fl_error *error) {
    fl_arena arena = {0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    for (size_t i = 0; i < news->count; i++) {
        const fl_sighting *sighting = &news->items[i];
        if (sighting->event) {
            note_event(sql, sighting->event, 0, &arena);
        } else {
            fl_note_release(sql, sighting->project, sighting->release, fl_wall_ms());
        }
        fl_arena_reset(&arena);
    }
    fl_arena_free(&arena);
    return fl_sql_end(sql, error);
}

bool fl_registry_note_batch(fl_registry *registry, const fl_event_batch *batch, fl_error *error) {
    fl_sightings news = {0};
    bool ok = fl_registry_find_news(registry, batch, &news, error) &&
              (!news.count || note_news(registry, &news, error));
    fl_vec_free(&news);
    return ok;
}

bool fl_registry_note_revisions(fl_registry *registry, const fl_event *events,
                                const fl_group *former_groups, size_t count, fl_error *error) {
    fl_arena arena = {0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    for (size_t i = 0; i < count; i++) {
        note_event(sql, &events[i], former_groups[i], &arena);
        fl_arena_reset(&arena);
    }
    fl_arena_free(&arena);
    return fl_sql_end(sql, error);
}
