/* The rules, which all call one another. */
#pragma once

#include "demangle/msvc/parser.h"

enum { FL_MSVC_CONST = 1, FL_MSVC_VOLATILE = 2, FL_MSVC_RESTRICT = 4, FL_MSVC_UNALIGNED = 8 };

/* What stands to the left and to the right of a declared name. */
typedef struct {
    enum { FL_MSVC_PLAIN, FL_MSVC_POINTER, FL_MSVC_ARRAY, FL_MSVC_FUNCTION } kind;
    fl_str left, right;
    unsigned qualifiers;                   /* are still to be added to `left` */
    fl_str convention, result, parameters; /* of a function */
} fl_msvc_type;

typedef struct {
    fl_str text;
    bool is_conversion; /* so the function's result is to follow */
} fl_msvc_name;

/* types.c */
fl_msvc_type fl_msvc_read_type(fl_msvc *p);
fl_msvc_type fl_msvc_read_function(fl_msvc *p, bool has_this);
fl_str fl_msvc_read_convention(fl_msvc *p);
unsigned fl_msvc_read_pointer_modifiers(fl_msvc *p);
/* Sets `class_name` for what belongs to a class. */
unsigned fl_msvc_read_qualifiers(fl_msvc *p, fl_str *class_name);
/* The name may be empty. */
fl_str fl_msvc_declare(fl_msvc *p, fl_msvc_type type, fl_str name);

/* names.c */
fl_str fl_msvc_read_type_name(fl_msvc *p);
fl_msvc_name fl_msvc_read_symbol_name(fl_msvc *p);
/* Reads the scopes that hold `name`. */
fl_str fl_msvc_read_scopes(fl_msvc *p, fl_str name);

/* operators.c: what follows the "?" of a name that has a code. */
fl_str fl_msvc_read_operator(fl_msvc *p);

/* symbols.c */
fl_str fl_msvc_read_symbol(fl_msvc *p);
