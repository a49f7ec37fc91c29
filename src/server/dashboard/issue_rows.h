/* What the issue list and the issue page both say of an issue. */
#pragma once

#include "server/dashboard/tallies.h"

typedef struct {
    const fl_issue *issue;
    fl_issue_tally tally;
    uint64_t users;
    fl_timeline trend;
} fl_issue_row;

/* Given each row's issue and tally, sets the rest. All trends have the same steps. */
bool fl_view_complete_rows(fl_view *view, fl_issue_row *rows, size_t count);

/* Adds members to an object that is open. */
void fl_json_put_issue_row(fl_buffer *out, const fl_issue_row *row);
