/* JavaScript stacks as V8, JavaScriptCore, Firefox and Hermes print them, amid any other text. */
#pragma once

#include "report/report.h"

/* Consumes all of `*text` if it has a stack, and otherwise nothing.
 *
 * A frame's `source` is its function and position. Only "at f (file:1:2)" has a `source_head`. */
bool fl_read_javascript(fl_report *report, fl_str *text);
