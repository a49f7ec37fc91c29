/* The writer of each route. docs/api.md says what they give. */
#pragma once

#include "server/dashboard/view.h"

fl_view_writer fl_view_overview, fl_view_facets, fl_view_missing_symbols;
fl_view_writer fl_view_issues, fl_view_issue;
fl_view_writer fl_view_events, fl_view_event;
fl_view_writer fl_view_apple_report, fl_view_original, fl_view_attachment;
