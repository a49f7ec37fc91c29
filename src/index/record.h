/* Reading one function's record. The index and on-demand decoding both answer through this. */
#pragma once

#include "base/str.h"
#include "index/format.h"
#include "index/language.h"
#include "index/text.h"

/* The strings that a shard's records refer to by number, from 1; 0 is the empty string. */
typedef struct {
    const fl_str *slices; /* when in memory */
    size_t slice_count;
    const fl_index_text *text; /* when in an index */
    uint64_t first_entry;
} fl_shard_strings;

typedef struct {
    uint64_t name, file, line, parent_distance, call;
    uint64_t call_file;
} fl_node;

/* What lies at an address: a function, and a position in its tree of inlined calls. */
typedef struct {
    uint64_t function_offset; /* from the image's start */
    fl_origin origin;
    fl_language language;
    bool is_damaged; /* the debug information here could be read only in part */
    bool is_folded;  /* other functions may have this code: see its aliases and twins */

    uint64_t shard;
    fl_shard_strings strings;
    fl_bytes aliases, nodes;
    uint64_t node_offset, file, line;
    fl_node node;
    bool finished;
    fl_str only_name; /* when set, the one level to give: a function whose lines are not known */
} fl_match;

typedef struct {
    fl_str symbol, path; /* either may be empty */
    uint32_t line;
    bool is_inlined;
} fl_level;

typedef void fl_match_visitor(void *context, const fl_match *match);

/* Fills all of `match` but what its shard gives: `strings`, `language` and `is_damaged`. False when
 * `offset` is past the function's end or the record is damaged. */
bool fl_record_find(fl_bytes records, uint64_t record_offset, uint64_t function_offset,
                    uint64_t offset, fl_match *match);

/* The number of the function's own name, among its shard's strings. */
uint64_t fl_record_name_number(fl_bytes records, uint64_t record_offset, uint64_t *shard);

/* Gives the levels from the innermost outwards, then false. */
bool fl_match_next(fl_match *match, fl_level *level);

/* The name of the outermost level. */
fl_str fl_match_function(const fl_match *match);

/* Where the function has several names, as folded ones do, gives each in the file's order. */
bool fl_match_next_alias(fl_match *match, fl_str *symbol);
