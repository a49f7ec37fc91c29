/* Finding the issue or the event that a request names. One that is not there is a 404. */
#pragma once

#include "server/dashboard/view.h"
#include "triage/registry/issues.h"

bool fl_view_find_issue(fl_view *view, fl_str id, fl_issue *issue);

/* The one in the path, whole. */
bool fl_view_find_event(fl_view *view, fl_event *event);

fl_event_filter fl_filter_within(fl_event_filter filter, const fl_issue *issue);
