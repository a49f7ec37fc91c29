/* CrashContext.runtime-xml, in which the engine describes the game, the machine and the error. */
#pragma once

#include "report/report.h"

/* Adds to what the dump or the Apple report has given. A report that has no stack gets the
 * context's. What stands before a fault in the XML is kept. */
bool fl_read_unreal_context(fl_report *report, fl_str xml, fl_error *error);
