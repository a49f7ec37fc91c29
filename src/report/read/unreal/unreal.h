/* Unreal Engine's crash archives: a minidump or an Apple report, with a context and a log. */
#pragma once

#include "base/buffer.h"
#include "report/report.h"

/* The report borrows from `storage`. Errors give the cause only. */
bool fl_read_unreal(fl_report *report, fl_bytes packed, fl_buffer *storage, fl_error *error);
