#include "base/sort.h"
#include "server/dashboard/issue_rows.h"
#include "server/dashboard/json_parts.h"
#include "server/dashboard/lookup.h"
#include "server/dashboard/views.h"

enum { VALUES_PER_BREAKDOWN = 10 };

/* `totals` are sorted by group. */
static uint64_t count_of(const fl_group_totals *totals, fl_group group) {
    size_t after = fl_vec_count_up_to(totals, group);
    return after && totals->items[after - 1].group == group ? totals->items[after - 1].count : 0;
}

static void put_groups(fl_buffer *out, const fl_issue *issue, const fl_group_totals *totals) {
    fl_json_open(out, "groups", '[');
    for (size_t i = 0; i < issue->group_count; i++) {
        const fl_issue_member *member = &issue->members[i];
        fl_json_open(out, NULL, '{');
        fl_json_put_group(out, "group", member->group);
        fl_json_put_string(out, "title", member->title);
        fl_json_put_string(out, "culprit", member->culprit);
        fl_json_put_number(out, "count", count_of(totals, member->group));
        fl_json_put_bool(out, "is_merged", member->origin != issue->id);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

static bool put_counts(fl_view *view, const fl_issue *issue, const fl_event_filter *filter) {
    fl_group_totals totals;
    if (!view->events->group_totals(view->events, filter, view->arena, &totals, view->error)) {
        return false;
    }
    fl_issue_row row = {.issue = issue};
    for (size_t i = 0; i < totals.count; i++) {
        fl_tally_add(&row.tally, &totals.items[i]);
    }
    if (!(fl_vec_sort(&totals) || fl_fail_memory(view->error)) ||
        !fl_view_complete_rows(view, &row, 1)) {
        return false;
    }
    fl_json_put_issue_row(view->out, &row);
    put_groups(view->out, issue, &totals);
    return true;
}

/* An issue that has events of its own has not been succeeded, whatever the filters hide. */
static bool put_successor(fl_view *view, const fl_issue *issue) {
    fl_event_filter all =
        fl_filter_within((fl_event_filter){.project = view->filter.project}, issue);
    fl_group_totals totals = {0};
    if (issue->successor &&
        !view->events->group_totals(view->events, &all, view->arena, &totals, view->error)) {
        return false;
    }
    fl_json_put_number_or_null(view->out, "successor", totals.count ? 0 : issue->successor);
    return true;
}

bool fl_view_issue(fl_view *view) {
    fl_issue issue;
    if (!fl_view_find_issue(view, fl_http_segment(view->request, "issue"), &issue)) {
        return false;
    }
    fl_event_store *events = view->events;
    fl_event_filter filter = fl_filter_within(view->filter, &issue);
    fl_facet_values breakdowns;
    fl_event_list latest;
    if (!put_counts(view, &issue, &filter) || !put_successor(view, &issue) ||
        !events->facets(events, &filter, VALUES_PER_BREAKDOWN, view->arena, &breakdowns,
                        view->error) ||
        !events->list(events, &filter, (fl_event_page){.limit = 1}, view->arena, &latest,
                      view->error)) {
        return false;
    }
    fl_json_put_time(view->out, "created", issue.created_ms);
    fl_json_put_time(view->out, "status_changed", issue.status_ms);
    fl_json_put_first_event(view->out, "latest_event", &latest);
    fl_json_open(view->out, "breakdowns", '{');
    fl_json_put_facets(view->out, &breakdowns);
    fl_json_close(view->out, '}');
    return true;
}
