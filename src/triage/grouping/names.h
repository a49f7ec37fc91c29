/* Text without the parts that differ between two sightings of one bug. */
#pragma once

#include "report/report.h"

/* C++ spells one before the name of a function template. */
fl_str fl_without_return_type(fl_str function);

/* Whether the function's own name, rather than its class's, has one of these words in it. They are
 * in lower case, and end with NULL. */
bool fl_is_named_with(fl_str function, const char *const *words);

/* A function's name without parameters, template arguments, closure numbers and the marks of
 * optimisation. It lives in the report. */
fl_str fl_stable_function(fl_report *report, fl_str function);

/* A message's first line, with a mark for each word that has a digit in it. */
fl_str fl_stable_message(fl_report *report, fl_str message);
