/* The constructs that are open at a point in a script, from which a function there gets its name.
 */
#pragma once

#include "base/buffer.h"
#include "remap/sourcemap/script_tokens.h"

typedef enum {
    FL_NEST_BLOCK,
    FL_NEST_GROUP,     /* parentheses, or an array */
    FL_NEST_CONDITION, /* the parentheses after `if` and the like */
    FL_NEST_INDEX,     /* the brackets of `a[b]` */
    FL_NEST_SUBSTITUTION,
    FL_NEST_OBJECT,
    FL_NEST_CLASS_HEAD,
    FL_NEST_CLASS,
    FL_NEST_FUNCTION_HEAD,
    FL_NEST_FUNCTION,
    /* No bracket closes these two. They end with their expression. */
    FL_NEST_ARROW,
    FL_NEST_ASSIGNMENT
} fl_nest_kind;

typedef enum {
    FL_PART_NONE,
    FL_PART_WORD,
    FL_PART_LITERAL,
    FL_PART_COMPUTED,
} fl_name_part_kind;

typedef struct {
    fl_name_part_kind kind;
    bool is_index; /* written in brackets, not after a dot */
    fl_str text;
    fl_text_key start;
} fl_name_part;

/* The member of an object or a class that is being read. */
typedef struct {
    fl_name_part key;
    fl_str accessor; /* "get", "set" or empty */
    fl_text_key start;
    bool is_begun, is_method, has_value;
} fl_js_member;

typedef struct {
    fl_nest_kind kind;
    bool is_expression;
    uint32_t open_conditionals; /* each `?` that awaits its `:` */
    size_t first_part;          /* of the path last read inside it */
    fl_text_key start;
    fl_scope_change outer_scope;
    fl_name_part name; /* a function's or a class's own */
    fl_js_member member;
} fl_nest_level;

typedef struct {
    FL_VEC(fl_nest_level) levels;
    /* For each level in turn, the path such as `a.b[c]` that was last read at it. That before an
     * assignment's level is the assignment's target. */
    FL_VEC(fl_name_part) parts;
} fl_nest;

/* Puts the original name of the innermost level, a function or a class, if it has one. */
void fl_put_function_name(fl_buffer *out, const fl_nest *nest, const fl_sourcemap *map);
