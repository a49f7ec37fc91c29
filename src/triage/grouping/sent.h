/* Reading what was sent. */
#pragma once

#include "report/read/read.h"
#include "triage/grouping/describe.h"

typedef struct {
    fl_report_input input;
    fl_report report;
} fl_sent_report;

/* Errors give the cause only. Free the report whatever the result. */
bool fl_read_sent(fl_sent sent, fl_sent_report *read, fl_error *error);
void fl_sent_report_free(fl_sent_report *read);
