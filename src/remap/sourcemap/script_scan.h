/* The state of a pass over a script: what is open, and the functions found so far. */
#pragma once

#include "remap/sourcemap/script_nest.h"

typedef enum { FL_EXPECT_STATEMENT, FL_EXPECT_OPERAND, FL_EXPECT_OPERATOR } fl_js_expectation;

typedef struct {
    fl_sourcemap *map;
    fl_js_lexer lexer;
    fl_js_token token, previous;
    fl_js_expectation expects;
    /* Where the last word or group began, with any `async`: an arrow function may begin there. */
    fl_text_key operand_start;
    bool is_operand_in_expression;
    fl_nest nest;
    fl_scope_change scope;
    fl_buffer name;
    bool is_lost, is_out_of_memory;
} fl_script_scan;

static inline fl_nest_level *fl_scan_level(const fl_script_scan *scan) {
    return fl_vec_last(&scan->nest.levels);
}

/* Each of these sets `is_lost` when the pass cannot go on. */

void fl_scan_enter(fl_script_scan *scan, fl_nest_kind kind, fl_text_key start);
void fl_scan_leave(fl_script_scan *scan, fl_text_key end);
/* Makes the innermost level a scope, under its name. */
void fl_scan_open_scope(fl_script_scan *scan);

/* The token, as part of a name. */
fl_name_part fl_scan_part(const fl_js_token *token);

/* The path that is being read at the innermost level. Only one that is begun can be extended. */
void fl_scan_begin_path(fl_script_scan *scan);
void fl_scan_extend_path(fl_script_scan *scan, fl_name_part part);
static inline void fl_scan_drop_path(fl_script_scan *scan) {
    scan->nest.parts.count = fl_scan_level(scan)->first_part;
}

/* Takes the token if it belongs to the key of an object's or a class's member. */
bool fl_scan_member_key(fl_script_scan *scan);
