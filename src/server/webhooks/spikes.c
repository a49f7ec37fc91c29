#include "server/webhooks/spikes.h"

#include "base/clock.h"
#include "base/map.h"
#include "server/dashboard/periods.h"
#include "triage/registry/issues.h"

/* Counts are by the hour, so one hour alone would miss a burst that lies across two. By the end of
 * the quiet time, a rate that has stayed high is the usual one. */
enum { RECENT_HOURS = 2, USUAL_HOURS = 24, FACTOR = 5, QUIET_HOURS = 12 };

typedef struct {
    const fl_inbox *inbox;
    const fl_webhook *webhook;
    fl_arena *arena;
    uint64_t now_ms, since_ms;
} watch;

static uint64_t sum(const fl_group_totals *totals) {
    uint64_t count = 0;
    for (size_t i = 0; i < totals->count; i++) {
        count += totals->items[i].count;
    }
    return count;
}

static bool judge(const watch *self, uint64_t id, uint64_t recent, fl_error *error) {
    fl_registry *registry = self->inbox->registry;
    fl_event_store *events = self->inbox->events;
    uint64_t project = self->webhook->project;
    fl_issue issue;
    if (!fl_registry_issues(registry, project, &id, 1, self->arena, &issue, error)) {
        return false;
    }
    fl_event_filter before = {.project = project,
                              .since_ms = self->since_ms - USUAL_HOURS * FL_HOUR_MS,
                              .until_ms = self->since_ms,
                              .groups = issue.groups,
                              .group_count = issue.group_count};
    fl_group_totals usual;
    if (!events->group_totals(events, &before, self->arena, &usual, error)) {
        return false;
    }
    fl_alert alert = {
        .project = project, .kind = FL_ALERT_SPIKE, .issue = id, .event_count = recent};
    return recent * USUAL_HOURS < FACTOR * sum(&usual) * RECENT_HOURS ||
           fl_registry_raise_spike(registry, &alert, self->now_ms - QUIET_HOURS * FL_HOUR_MS,
                                   error);
}

static bool count_by_issue(const watch *self, const fl_group_totals *totals, fl_map *counts,
                           fl_error *error) {
    fl_group_owners owners;
    bool ok = fl_registry_group_owners(self->inbox->registry, self->webhook->project, self->arena,
                                       &owners, error);
    for (size_t i = 0; ok && i < totals->count; i++) {
        const fl_group_total *total = &totals->items[i];
        const fl_group_owner *owner = fl_owner_of_group(&owners, total->group);
        if (owner && owner->status == FL_ISSUE_UNRESOLVED && total->count) {
            ok =
                fl_map_put(counts, owner->issue, fl_map_get(counts, owner->issue) + total->count) ||
                fl_fail_memory(error);
        }
    }
    return ok;
}

bool fl_raise_spikes(const fl_inbox *inbox, const fl_webhook *webhook, fl_arena *arena,
                     fl_error *error) {
    uint64_t now_ms = fl_wall_ms();
    watch self = {inbox, webhook, arena, now_ms,
                  (now_ms / FL_HOUR_MS - (RECENT_HOURS - 1)) * FL_HOUR_MS};
    fl_event_filter recent = {.project = webhook->project, .since_ms = self.since_ms};
    fl_group_totals totals;
    fl_map counts = {0};
    bool ok =
        inbox->events->group_totals(inbox->events, &recent, arena, &totals, error) &&
        (sum(&totals) < webhook->spike_threshold || count_by_issue(&self, &totals, &counts, error));
    for (size_t i = 0; ok && i < counts.capacity; i++) {
        fl_map_slot issue = counts.slots[i];
        ok = issue.value < webhook->spike_threshold || judge(&self, issue.key, issue.value, error);
    }
    fl_map_free(&counts);
    return ok;
}
