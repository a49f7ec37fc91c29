/* A report's Java frames and exceptions, resolved through ProGuard and R8 mappings. */
#pragma once

#include "report/report.h"
#include "store/provider.h"

void fl_remap_jvm(fl_report *report, fl_provider *provider, fl_buffer *warnings);
