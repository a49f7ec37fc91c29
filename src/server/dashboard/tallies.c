#include "server/dashboard/tallies.h"

#include "base/json_writer.h"
#include "base/sort.h"
#include "server/dashboard/periods.h"

enum { MAX_CHARTED_DAYS = 90 };

const char *const fl_standing_names[] = {[FL_ISSUE_UNRESOLVED] = "unresolved",
                                         [FL_ISSUE_RESOLVED] = "resolved",
                                         [FL_ISSUE_IGNORED] = "ignored",
                                         [FL_STANDING_REGRESSED] = "regressed",
                                         [FL_STANDING_ANY] = "all",
                                         NULL};

bool fl_has_standing(const fl_issue_tally *tally, size_t standing) {
    if (standing == FL_STANDING_REGRESSED) {
        return tally->owner->is_regression && tally->owner->status == FL_ISSUE_UNRESOLVED;
    }
    return standing == FL_STANDING_ANY || standing == tally->owner->status;
}

void fl_tally_add(fl_issue_tally *tally, const fl_group_total *total) {
    if (total->count) {
        tally->first_ms = tally->count ? fl_min(tally->first_ms, total->first_ms) : total->first_ms;
        tally->last_ms = fl_max(tally->last_ms, total->last_ms);
        tally->count += total->count;
    }
}

void fl_tally_merge(fl_issue_tally *sum, const fl_issue_tally *part) {
    fl_tally_add(sum, &(fl_group_total){0, part->count, part->first_ms, part->last_ms});
}

typedef struct {
    uint64_t sort_key;
    const fl_group_owner *owner;
    const fl_group_total *total;
} owned_total;

static bool add_up(fl_view *view, const fl_group_totals *totals, const fl_group_owners *owners,
                   fl_issue_tallies *tallies) {
    owned_total *owned = fl_view_alloc(view, totals->count, sizeof *owned);
    *tallies = (fl_issue_tallies){fl_view_alloc(view, totals->count, sizeof(fl_issue_tally)), 0};
    if (!owned || !tallies->items) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < totals->count; i++) {
        const fl_group_owner *owner = fl_owner_of_group(owners, totals->items[i].group);
        if (owner && totals->items[i].count) {
            owned[count++] = (owned_total){~owner->issue, owner, &totals->items[i]};
        }
    }
    if (!fl_sort_by_key(owned, count, sizeof *owned)) {
        return fl_fail_memory(view->error);
    }
    for (size_t i = 0; i < count; i++) {
        if (!i || owned[i].sort_key != owned[i - 1].sort_key) {
            tallies->items[tallies->count++].owner = owned[i].owner;
        }
        fl_tally_add(&tallies->items[tallies->count - 1], owned[i].total);
    }
    return true;
}

bool fl_view_tally_issues(fl_view *view, fl_issue_tallies *tallies) {
    fl_group_totals totals;
    fl_group_owners owners;
    /* A group has its issue before it has events, so in this order none is without one. */
    return view->events->group_totals(view->events, &view->filter, view->arena, &totals,
                                      view->error) &&
           fl_registry_group_owners(view->registry, view->filter.project, view->arena, &owners,
                                    view->error) &&
           add_up(view, &totals, &owners, tallies);
}

void fl_json_put_standings(fl_buffer *out, const char *key, const fl_issue_tallies *tallies) {
    fl_json_open(out, key, '{');
    for (size_t standing = 0; standing < FL_STANDING_ANY; standing++) {
        uint64_t count = 0;
        for (size_t i = 0; i < tallies->count; i++) {
            count += fl_has_standing(&tallies->items[i], standing);
        }
        fl_json_put_number(out, fl_standing_names[standing], count);
    }
    fl_json_close(out, '}');
}

fl_timeline fl_view_chart_steps(const fl_view *view, const fl_issue_tally *charted) {
    if (view->filter.since_ms) {
        return fl_timeline_since(view->filter.since_ms);
    }
    uint64_t last_day_ms = fl_period_start(FL_DAY_MS);
    uint64_t span_ms = fl_min(charted->last_ms - charted->first_ms, MAX_CHARTED_DAYS * FL_DAY_MS);
    return fl_timeline_since(charted->count ? fl_min(charted->last_ms - span_ms, last_day_ms)
                                            : last_day_ms);
}
