/* Reading what was sent. */
#pragma once

#include "report/read/read.h"

typedef struct {
    fl_str contents;
    /* An event that came by DSN, which may be no more than a message. The 64 bytes after it must be
     * readable. Anything else is one report in a format of report/read. */
    bool is_sentry_event;
} fl_sent;

typedef struct {
    fl_report_input input;
    fl_report report;
} fl_sent_report;

/* Errors give the cause only. Free the report whatever the result. */
bool fl_read_sent(fl_sent sent, fl_sent_report *read, fl_error *error);
void fl_sent_report_free(fl_sent_report *read);
