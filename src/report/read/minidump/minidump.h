/* Minidumps from Windows, Breakpad and Crashpad. Their stacks are walked when they are resolved. */
#pragma once

#include "base/buffer.h"
#include "report/report.h"

bool fl_is_minidump(fl_bytes bytes);

/* Borrows `bytes`. Errors give the cause only. */
bool fl_read_minidump(fl_report *report, fl_bytes bytes, fl_error *error);

/* Writes a copy that has a Sentry event's JSON as one more stream, so that one file holds all that
 * was sent. False, with nothing written, when the dump has no sound directory. */
bool fl_put_minidump_with_event(fl_buffer *out, fl_bytes file, fl_str event);
