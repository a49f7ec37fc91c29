/* The postfix language of Breakpad's STACK records and of a PDB's frame data. */
#pragma once

#include "stackwalk/step.h"

enum { FL_POSTFIX_MAX_VARIABLES = 32 };

typedef struct {
    fl_str name; /* empty for a number */
    uint64_t value;
    bool is_known;
} fl_postfix_term;

/* Set `step` and zero the rest. A name that is no variable is one of the callee's registers. */
typedef struct {
    const fl_walk_step *step;
    fl_postfix_term variables[FL_POSTFIX_MAX_VARIABLES];
    size_t variable_count;
} fl_postfix;

/* False when there is no room for another. */
bool fl_postfix_set(fl_postfix *machine, fl_str name, uint64_t value);

/* Both fail on bad syntax, a name with no value, or memory that the dump lacks. */
bool fl_postfix_evaluate(fl_postfix *machine, fl_str expression, uint64_t *value);
bool fl_postfix_run(fl_postfix *machine, fl_str assignments);
