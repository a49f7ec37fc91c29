/* What happened, whichever format told of it. */
#pragma once

#include "report/report.h"

typedef struct {
    fl_str kind;          /* as in fl_event */
    fl_str type, message; /* as they were reported */
    fl_str headline;      /* the title, but for the place */
    bool is_worded;       /* the headline quotes the app, and needs no place after it */

    /* What is left of it on every system and processor, for the key. */
    fl_str family, particular;
    fl_str reason;      /* an exception's, without what the runtime says around it */
    bool is_deliberate; /* the code stopped itself, maybe through a helper that many bugs share */
    bool is_stack_overflow;
    bool has_exact_names; /* our SDK leaves a frame unnamed rather than guess */

    const fl_stack *stack; /* to blame; NULL when that has no frames */
} fl_cause;

/* Also diagnoses the report, which must have been resolved. Text lives in the report. */
fl_cause fl_find_cause(fl_report *report, bool is_record);
