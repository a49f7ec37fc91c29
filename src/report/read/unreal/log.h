/* The engine's log. */
#pragma once

#include "report/report.h"

/* Its last lines become breadcrumbs. Those that give no time take the report's. */
void fl_read_unreal_log(fl_report *report, fl_str log);
