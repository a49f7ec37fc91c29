#include "server/dashboard/issue_rows.h"

#include "server/dashboard/json_parts.h"

/* The view's filter, within the groups of these rows, in their order. */
static bool filter_of_rows(fl_view *view, const fl_issue_row *rows, size_t count,
                           fl_event_filter *filter) {
    *filter = view->filter;
    for (size_t i = 0; i < count; i++) {
        filter->group_count += rows[i].issue->group_count;
    }
    fl_group *next = fl_view_alloc(view, filter->group_count, sizeof *next);
    filter->groups = next;
    for (size_t i = 0; filter->groups && i < count; i++) {
        for (size_t j = 0; j < rows[i].issue->group_count; j++) {
            *next++ = rows[i].issue->groups[j];
        }
    }
    return filter->groups;
}

static fl_timeline steps_of_rows(const fl_view *view, const fl_issue_row *rows, size_t count) {
    fl_issue_tally all = {0};
    for (size_t i = 0; i < count; i++) {
        fl_tally_merge(&all, &rows[i].tally);
    }
    return fl_view_chart_steps(view, &all);
}

static bool give_counts(fl_view *view, fl_timeline *timeline, fl_timeline steps) {
    *timeline = steps;
    timeline->counts = fl_view_alloc(view, steps.step_count, sizeof *timeline->counts);
    return timeline->counts;
}

static void add_timeline(fl_timeline *sum, const fl_timeline *part) {
    for (size_t i = 0; i < sum->step_count; i++) {
        sum->counts[i] += part->counts[i];
    }
}

static bool add_trends(fl_view *view, const fl_event_filter *filter, fl_issue_row *rows,
                       size_t count) {
    fl_timeline steps = steps_of_rows(view, rows, count);
    fl_timeline *of_groups = fl_view_alloc(view, filter->group_count, sizeof *of_groups);
    bool ok = of_groups;
    for (size_t i = 0; ok && i < filter->group_count; i++) {
        ok = give_counts(view, &of_groups[i], steps);
    }
    ok = ok && (!filter->group_count ||
                view->events->group_timelines(view->events, filter, of_groups, view->error));
    for (size_t i = 0; ok && i < count; i++) {
        ok = give_counts(view, &rows[i].trend, steps);
        for (size_t j = 0; ok && j < rows[i].issue->group_count; j++) {
            add_timeline(&rows[i].trend, of_groups++);
        }
    }
    return ok;
}

/* Someone may be in several groups of an issue, so they are counted at the place of its first. */
static bool add_users(fl_view *view, fl_event_filter filter, fl_issue_row *rows, size_t count) {
    uint64_t *users = fl_view_alloc(view, filter.group_count, sizeof *users);
    size_t *sets = fl_view_alloc(view, filter.group_count, sizeof *sets);
    if (!users || !sets) {
        return false;
    }
    for (size_t i = 0, first = 0; i < count; first += rows[i++].issue->group_count) {
        for (size_t j = 0; j < rows[i].issue->group_count; j++) {
            sets[first + j] = first;
        }
    }
    filter.group_sets = sets;
    if (filter.group_count &&
        !view->events->users(view->events, &filter, users, NULL, view->error)) {
        return false;
    }
    for (size_t i = 0, first = 0; i < count; first += rows[i++].issue->group_count) {
        rows[i].users = rows[i].issue->group_count ? users[first] : 0;
    }
    return true;
}

bool fl_view_complete_rows(fl_view *view, fl_issue_row *rows, size_t count) {
    fl_event_filter filter;
    return filter_of_rows(view, rows, count, &filter) && add_trends(view, &filter, rows, count) &&
           add_users(view, filter, rows, count);
}

void fl_json_put_issue_row(fl_buffer *out, const fl_issue_row *row) {
    const fl_issue *issue = row->issue;
    fl_json_put_number(out, "id", issue->id);
    fl_json_put_string(out, "title", issue->title);
    fl_json_put_string(out, "culprit", issue->culprit);
    fl_json_put_string(out, "kind", issue->kind);
    fl_json_put_word(out, "status", fl_standing_names[issue->status]);
    fl_json_put_bool(out, "is_regression", issue->is_regression);
    fl_json_put_string(out, "regressed_in", issue->regressed_in);
    fl_json_put_string(out, "first_release", issue->first_release);
    fl_json_put_string(out, "last_release", issue->last_release);
    fl_json_put_number(out, "count", row->tally.count);
    fl_json_put_number(out, "users", row->users);
    fl_json_put_time(out, "first_seen", row->tally.first_ms);
    fl_json_put_time(out, "last_seen", row->tally.last_ms);
    fl_json_put_timeline(out, "trend", &row->trend);
}
