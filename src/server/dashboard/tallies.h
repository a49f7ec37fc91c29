/* The event store counts by group. This adds those counts up by issue. */
#pragma once

#include "server/dashboard/view.h"
#include "triage/registry/issues.h"

typedef struct {
    uint64_t sort_key;
    const fl_group_owner *owner;
    uint64_t count, first_ms, last_ms;
} fl_issue_tally;

typedef struct {
    fl_issue_tally *items;
    size_t count;
} fl_issue_tallies;

/* What a list may be narrowed to. The first three are the statuses. */
enum { FL_STANDING_REGRESSED = FL_ISSUE_IGNORED + 1, FL_STANDING_ANY };
extern const char *const fl_standing_names[]; /* ends with NULL */

bool fl_has_standing(const fl_issue_tally *tally, size_t standing);

void fl_tally_add(fl_issue_tally *tally, const fl_group_total *total);
void fl_tally_merge(fl_issue_tally *sum, const fl_issue_tally *part);

/* The issues that have events under the view's filter, the newest issue first. */
bool fl_view_tally_issues(fl_view *view, fl_issue_tallies *tallies);

/* How many of them have each standing. */
void fl_json_put_standings(fl_buffer *out, const char *key, const fl_issue_tallies *tallies);

/* The steps of a chart, with no counts yet: the filter's period, or else the time in which
 * `charted` happened, but for any old stray. */
fl_timeline fl_view_chart_steps(const fl_view *view, const fl_issue_tally *charted);
