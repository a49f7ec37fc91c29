/* One pass over a Breakpad file, on all cores, that finds everything but the insides of functions
 * and the STACK records. */
#pragma once

#include "base/error.h"
#include "base/ranges.h"

typedef struct {
    uint64_t key; /* a record's number, or a public symbol's address */
    fl_str name;
} fl_breakpad_name;

typedef FL_VEC(fl_breakpad_name) fl_breakpad_names;

typedef enum {
    FL_BREAKPAD_FILES,
    FL_BREAKPAD_ORIGINS,
    FL_BREAKPAD_PUBLICS,
    FL_BREAKPAD_LIST_COUNT
} fl_breakpad_list;

typedef struct {
    fl_breakpad_names lists[FL_BREAKPAD_LIST_COUNT]; /* each sorted */
    fl_ranges functions; /* sorted and disjoint; each value is where the name starts in the text */
    size_t malformed_count;
    bool has_second_module;
    bool has_early_inlines; /* an INLINE_ORIGIN record has a file, and an INLINE record none */
} fl_breakpad_survey;

/* Borrows `text`. Free the survey whatever the result. */
bool fl_breakpad_survey_read(fl_breakpad_survey *survey, fl_str text, fl_error *error);
void fl_breakpad_survey_free(fl_breakpad_survey *survey);
