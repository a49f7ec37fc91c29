/* What makes events the same bug. docs/grouping.md gives the rules and their reasons. */
#pragma once

#include "triage/event.h"
#include "triage/grouping/calls.h"
#include "triage/grouping/cause.h"

/* Kept with each event. A change to the rules that moves any event to another group raises it. */
enum { FL_GROUPING_VERSION = 1 };

enum { FL_MAX_KEY_CALLS = 8, FL_MAX_KEY_PARTS = 32 };

typedef enum {
    FL_BY_OWN_FRAMES,
    FL_BY_RECURSION,
    FL_BY_SYSTEM_FRAMES,
    FL_BY_ADDRESSES,
    FL_BY_MESSAGE,
    FL_BY_FINGERPRINT
} fl_key_method;

typedef struct {
    fl_key_method method;
    fl_str parts[FL_MAX_KEY_PARTS]; /* all that the group is a digest of, but for images' ids */
    size_t part_count;
    fl_call calls[FL_MAX_KEY_CALLS]; /* that gave parts */
    size_t call_count;
    fl_call culprit; /* its frame may be NULL */
    fl_str culprit_label;
    bool doubts_names;   /* those that the report gives in a stripped app */
    bool is_provisional; /* symbols could change it */
    fl_group group;
} fl_key;

/* Text lives in the report. */
bool fl_make_key(fl_report *report, const fl_cause *cause, fl_key *key, fl_error *error);
