/* The original names of a report's Java exceptions, and of the classes in their messages. */
#pragma once

#include "report/report.h"
#include "symbolicate/jvm/library.h"

/* Gives the whole original name of each stack's exception, or NULL when out of memory. */
const fl_str *fl_remap_exceptions(fl_report *report, fl_jvm_library *library);
