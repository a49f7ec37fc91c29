/* Text without the parts that differ between two sightings of one bug. */
#pragma once

#include "report/report.h"

/* A function's name without parameters, template arguments, closure numbers and the marks of
 * optimisation. It lives in the report. */
fl_str fl_stable_function(fl_report *report, fl_str function);

/* A message's first line, with a mark for each word that has a digit in it. */
fl_str fl_stable_message(fl_report *report, fl_str message);
