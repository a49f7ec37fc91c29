#include "server/dashboard/lookup.h"

bool fl_view_find_issue(fl_view *view, fl_str id, fl_issue *issue) {
    uint64_t number = 0;
    *issue = (fl_issue){0};
    if (fl_parse_row_id(id, &number) &&
        !fl_registry_issues(view->registry, view->filter.project, &number, 1, view->arena, issue,
                            view->error)) {
        return false;
    }
    return issue->id || fl_view_lacks(view, "issue");
}

bool fl_view_find_event(fl_view *view, fl_event *event) {
    fl_str text = fl_http_segment(view->request, "event");
    fl_uuid id;
    fl_event_list found = {0};
    if (fl_uuid_eat(&text, &id) && !text.len &&
        !view->events->event(view->events, view->filter.project, id, view->arena, &found,
                             view->error)) {
        return false;
    }
    if (!found.count) {
        return fl_view_lacks(view, "event: it has not been processed yet, or is no longer kept");
    }
    *event = found.items[0];
    return true;
}

bool fl_view_mark_event(fl_view *view, const fl_event *event, const char *purpose,
                        fl_marker *marker) {
    fl_marker_init(marker, view->server->inbox->folder, purpose, event);
    if (fl_marker_forbids(marker)) {
        return fl_fail(view->error,
                       "the server ended %d times while it was reading this event: download the "
                       "original, or delete inbox/%s in the data folder to try again",
                       FL_MAX_FAILED_ATTEMPTS, marker->name);
    }
    fl_marker_set(marker, NULL); /* a full disk must not close the dashboard */
    return true;
}

fl_event_filter fl_filter_within(fl_event_filter filter, const fl_issue *issue) {
    /* An issue that was merged away has no groups, and a filter without any admits them all. */
    static const fl_group impossible = UINT64_MAX;
    filter.groups = issue->group_count ? issue->groups : &impossible;
    filter.group_count = fl_max(issue->group_count, 1);
    return filter;
}
