/* Minidumps from Windows, Breakpad and Crashpad. Their stacks are walked when they are resolved. */
#pragma once

#include "report/report.h"

/* Borrows `bytes`. Errors give the cause only. */
bool fl_read_minidump(fl_report *report, fl_bytes bytes, fl_error *error);
