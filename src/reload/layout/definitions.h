/* The functions and lambdas of one unit, each with a hash of its source text. */
#pragma once

#include "base/vec.h"
#include "reload/layout/spelling.h"
#include "reload/layout/texts.h"

typedef struct {
    uint64_t text;    /* 0 when the source is not at hand */
    uint64_t address; /* as linked; 0 for one that was only inlined */
    fl_str name;
    fl_str inlined_into; /* one of the functions that hold a copy, if any do */
    bool is_local;
} fl_function_text;

typedef struct {
    uint64_t order; /* sorts by owner, then by line */
    uint64_t text;
    uint64_t number; /* one more than the N of Clang's name `$_N`, or 0 */
    uint32_t owner_key, line;
    fl_str owner; /* the function that it stands in; empty outside any */
} fl_lambda_text;

/* A zeroed one is empty. */
typedef struct {
    fl_arena names;
    FL_VEC(fl_function_text) functions;
    FL_VEC(fl_lambda_text) lambdas; /* sorted */
    uint64_t other_text;            /* all that lies outside the functions, such as macros */
} fl_definitions;

/* `files` holds the text of each file in the unit's table. False when out of memory. */
bool fl_definitions_read(fl_definitions *definitions, fl_speller *speller,
                         const fl_dwarf_node *root, const fl_text *const *files, size_t file_count);
void fl_definitions_free(fl_definitions *definitions);
