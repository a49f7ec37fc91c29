#include "server/dashboard/json_parts.h"
#include "server/dashboard/parameters.h"
#include "server/dashboard/tallies.h"
#include "server/dashboard/views.h"
#include "triage/registry/releases.h"

enum { MAX_RELEASES = 100, USUAL_FACET_VALUES = 50, MAX_FACET_VALUES = 1000 };

static void put_share_without(fl_buffer *out, const char *key, uint64_t crashed, uint64_t all) {
    if (all) {
        fl_json_put_key(out, key);
        fl_printf(out, "%.9g,", 1 - (double)fl_min(crashed, all) / (double)all);
    } else {
        fl_json_put_null(out, key);
    }
}

static void put_health(fl_buffer *out, const fl_release_health *health) {
    fl_json_put_number(out, "sessions", health->sessions);
    fl_json_put_number(out, "crashed_sessions", health->crashed_sessions);
    put_share_without(out, "crash_free_sessions", health->crashed_sessions, health->sessions);
    fl_json_put_number(out, "users", health->users);
    fl_json_put_number(out, "crashed_users", health->crashed_users);
    put_share_without(out, "crash_free_users", health->crashed_users, health->users);
}

static fl_release_health health_of(const fl_health *health, fl_str release) {
    for (size_t i = 0; i < health->count; i++) {
        if (fl_str_eq(health->items[i].release, release)) {
            return health->items[i];
        }
    }
    return (fl_release_health){0};
}

static uint64_t events_of(const fl_facet_values *values, fl_str release) {
    for (size_t i = 0; i < values->count && values->items[i].facet == FL_FACET_RELEASE; i++) {
        if (fl_str_eq(values->items[i].value, release)) {
            return values->items[i].count;
        }
    }
    return 0;
}

static bool put_releases(fl_view *view, const fl_health *health) {
    fl_buffer *out = view->out;
    fl_releases releases;
    fl_facet_values values;
    if (!fl_registry_releases(view->registry, view->filter.project, view->arena, &releases,
                              view->error) ||
        !view->events->facets(view->events, &view->filter, releases.count + 1, view->arena, &values,
                              view->error)) {
        return false;
    }
    fl_json_open(out, "releases", '[');
    for (size_t i = 0, listed = 0; i < releases.count && listed < MAX_RELEASES; i++) {
        fl_str name = releases.items[i].name;
        fl_release_health its_health = health_of(health, name);
        uint64_t event_count = events_of(&values, name);
        if (event_count || its_health.sessions) {
            fl_json_open(out, NULL, '{');
            fl_json_put_string(out, "release", name);
            fl_json_put_number(out, "events", event_count);
            put_health(out, &its_health);
            fl_json_close(out, '}');
            listed++;
        }
    }
    fl_json_close(out, ']');
    return true;
}

static bool put_events(fl_view *view, const fl_issue_tallies *tallies) {
    fl_issue_tally all = {0};
    for (size_t i = 0; i < tallies->count; i++) {
        fl_tally_merge(&all, &tallies->items[i]);
    }
    uint64_t users = 0;
    fl_timeline timeline = fl_view_chart_steps(view, &all);
    timeline.counts = fl_view_alloc(view, timeline.step_count, sizeof *timeline.counts);
    if (!timeline.counts ||
        !view->events->timeline(view->events, &view->filter, &timeline, view->error) ||
        !view->events->users(view->events, &view->filter, NULL, &users, view->error)) {
        return false;
    }
    fl_json_put_number(view->out, "events", all.count);
    fl_json_put_number(view->out, "users", users);
    fl_json_put_standings(view->out, "issues", tallies);
    fl_json_put_timeline(view->out, "timeline", &timeline);
    return true;
}

/* Whether anything is there with no filter, if only a session or an event that failed. */
static bool find_anything(fl_view *view, bool *is_there) {
    fl_event_store *events = view->events;
    fl_event_filter all = {.project = view->filter.project};
    fl_event_page failures = {.limit = 1, .wants_failures = true};
    fl_group_totals totals;
    fl_health health;
    fl_event_list failed;
    bool ok = events->group_totals(events, &all, view->arena, &totals, view->error) &&
              events->health(events, &all, view->arena, &health, view->error) &&
              events->list(events, &all, failures, view->arena, &failed, view->error);
    *is_there = ok && (totals.count || health.total.sessions || failed.count);
    return ok;
}

bool fl_view_overview(fl_view *view) {
    fl_issue_tallies tallies;
    fl_health health;
    if (!fl_view_tally_issues(view, &tallies) || !put_events(view, &tallies) ||
        !view->events->health(view->events, &view->filter, view->arena, &health, view->error)) {
        return false;
    }
    bool has_events = tallies.count || health.total.sessions;
    if (!has_events && !find_anything(view, &has_events)) {
        return false;
    }
    fl_json_put_bool(view->out, "has_events", has_events);
    fl_json_open(view->out, "health", '{');
    put_health(view->out, &health.total);
    fl_json_close(view->out, '}');
    return put_releases(view, &health);
}

bool fl_view_facets(fl_view *view) {
    uint64_t limit = USUAL_FACET_VALUES;
    fl_facet_values values;
    if (!fl_read_count(view->request, "limit", 1, MAX_FACET_VALUES, &limit, view->error)) {
        return fl_view_refuse(view, 400);
    }
    if (!view->events->facets(view->events, &view->filter, limit, view->arena, &values,
                              view->error)) {
        return false;
    }
    fl_json_put_facets(view->out, &values);
    return true;
}
