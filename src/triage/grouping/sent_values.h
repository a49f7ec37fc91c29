/* Values that SDKs send in more than one form. */
#pragma once

#include "report/report.h"

/* A string, or a number or flag spelled out. Empty for anything else. It lives in the report. */
fl_str fl_scalar_text(fl_report *report, fl_json value);

/* From a date or from seconds since 1970, with a fraction or not. 0 when it is neither. */
uint64_t fl_time_ms(fl_report *report, fl_json timestamp);
uint64_t fl_date_ms(fl_str date);
