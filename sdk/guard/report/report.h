/* The one call that a guard makes when it has caught a mistake. */
#pragma once

#include "guard/report/own_code.h"
#include "guard/report/trace.h"
#include "objc/bridge.h"

#include <stdint.h>

/* Notes the calling thread's stack for a later report. It allocates nothing and names nothing. */
void fl_trace_capture(fl_trace *trace);

typedef struct {
    const char *kind; /* a constant in plain words: "Index out of range" */
    fl_id cls;        /* the receiver's, from fl_objc_class_of: so a metaclass for a class method */
    fl_sel selector;  /* either may be NULL */
    bool is_left_alone; /* it may be correct use, so the guard changes nothing and never crashes */

    const fl_trace *stack; /* to blame in place of the caller's, when that says nothing */

    /* Another stack that explains it, and its heading: "Freed by", "Registered by". */
    const fl_trace *related;
    const char *related_title;
} fl_mistake;

/* Reports "-[CLASS SELECTOR]: " and the formatted text, with the stack of whoever called the hook:
 *
 *     fl_guard_report(&(fl_mistake){.kind = "Index out of range", .cls = cls, .selector = cmd},
 *                     "index %zu is beyond the end of %zu elements", index, count);
 *
 * It runs the app's callback, so hold no lock. It keeps errno. In the mode that crashes it does not
 * return, unless the mistake is left alone. */
__attribute__((cold, format(printf, 2, 3))) void fl_guard_report(const fl_mistake *mistake,
                                                                 const char *format, ...);

typedef struct {
    char text[160];
} fl_description;

/* An argument in plain words, for `%s`: nil, "a string", 42, class Cart, <Cart 0x5581f0>. It runs
 * none of the app's code, retains nothing, and takes any pointer, even one to freed memory. */
fl_description fl_describe(fl_id object);

bool fl_is_metaclass(fl_id cls);
