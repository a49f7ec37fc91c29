/* A request's `rewrite_first_module`: under which name to ask sources for the debug file of a
 * minidump's lowest module, as for an Electron that an app has renamed. */
#pragma once

#include "report/report.h"

#include <regex.h>

enum { FL_MAX_REWRITE_GROUPS = 9 };

typedef struct {
    regex_t pattern;
    fl_str group_names[FL_MAX_REWRITE_GROUPS + 1];
    fl_str replacement;
} fl_rewrite_rule;

/* A zeroed one has none. */
typedef struct {
    FL_VEC(fl_rewrite_rule *) list;
    fl_arena arena;
} fl_rewrite_rules;

/* `array` may be absent. Free the rules whatever the result. */
bool fl_rewrite_rules_read(fl_rewrite_rules *rules, fl_json array, fl_error *error);
void fl_rewrite_rules_free(fl_rewrite_rules *rules);

/* `rules` is an fl_rewrite_rules, of which the first that matches applies. */
void fl_rewrite_first_module(const void *rules, fl_report *report);
