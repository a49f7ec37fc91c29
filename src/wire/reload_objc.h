/* The Objective-C part of a plan: a list of facts about the patch, which the agent sets beside the
 * classes that are running. It is versioned with the plan. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* `address` is in the patch, as linked. `value` is what each kind says. */
typedef enum {
    FL_OBJC_MODULE = 1,    /* GCC's runtime: what one source file defines */
    FL_OBJC_CLASS_LIST,    /* Apple's: `value` pointers to classes */
    FL_OBJC_CATEGORY_LIST, /* Apple's: `value` pointers to categories */
    FL_OBJC_CHANGED,       /* a method, of which an earlier version runs at `value` */
    FL_OBJC_REMOVED,       /* the method whose symbol is `name`, and which runs at `value` */
    FL_OBJC_PROPERTY,      /* `name` is an ivar of `owner` that only its accessors touch */
    FL_OBJC_EXPOSED_IVAR,  /* as before, but other code uses it; only older commands send it */
    FL_OBJC_NO_REDIRECTS,  /* old methods will not lead to new ones, so pointers must change */
} fl_objc_fact_kind;

typedef struct {
    fl_objc_fact_kind kind;
    uint64_t address, value;
    fl_str owner, name, getter, setter; /* when read, each has a NUL after it */
} fl_objc_fact;

void fl_objc_fact_write(fl_buffer *out, const fl_objc_fact *fact);

/* False when the bytes are no fact. */
bool fl_objc_fact_read(fl_cursor *cursor, fl_objc_fact *fact);
