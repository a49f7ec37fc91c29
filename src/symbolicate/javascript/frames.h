/* A report's JavaScript frames, as symbolicate/remap.h describes. */
#pragma once

#include "report/report.h"
#include "store/provider.h"

void fl_remap_javascript(fl_report *report, fl_provider *provider, fl_buffer *warnings);
