/* Finding the issue or the event that a request names. One that is not there is a 404. */
#pragma once

#include "server/dashboard/view.h"
#include "triage/registry/issues.h"
#include "triage/work/marker.h"

bool fl_view_find_issue(fl_view *view, fl_str id, fl_issue *issue);

/* The one in the path, whole. */
bool fl_view_find_event(fl_view *view, fl_event *event);

/* Marks that the event is read for `purpose`, until fl_marker_clear. False, with the error set,
 * for one that has ended the server too often. */
bool fl_view_mark_event(fl_view *view, const fl_event *event, const char *purpose,
                        fl_marker *marker);

fl_event_filter fl_filter_within(fl_event_filter filter, const fl_issue *issue);
