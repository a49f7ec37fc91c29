/* Sentry's events, from the earliest Cocoa SDKs on. */
#pragma once

#include "report/report.h"

bool fl_is_sentry_event(fl_json root);
void fl_read_sentry_event(fl_report *report, fl_json root);

/* An event's lists, however it spells them. */
fl_json fl_sentry_exceptions(fl_json root);
fl_json fl_sentry_threads(fl_json root);
fl_json fl_sentry_breadcrumbs(fl_json root);
